from dataclasses import replace

import numpy as np
import pytest

from wellworn.errors import CorruptError, InputError
from wellworn.learning.evaluation.sets import WORST_GAP, EvaluationSet, build_set, gaps, pack_sets, unpack_sets
from wellworn.policies.decoding import decode
from wellworn.policies.model import shipped_model
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PlainInstance
from wellworn.sources.generators import GeneratedDays

INF = np.inf


def tour(kind, values):
    return PlainInstance(Geometry(kind, np.array(values, dtype=float)), np.zeros(len(values), dtype=np.int64), None)


RECTANGLE = tour("euclidean", [[0, 0], [3, 4], [3, 0], [0, 4]])
ONE_POINT = tour("euclidean", [[1, 1]] * 4)
ISLAND = tour("matrix", [[0, 1, INF], [1, 0, INF], [INF, INF, 0]])


def stored(instances):
    return EvaluationSet(instances, np.arange(1, len(instances) + 1) / 3, np.arange(len(instances)))


def test_a_gap_worked_out_by_hand():
    built = build_set([RECTANGLE], [5], iterations=10)
    assert (built.references.tolist(), built.origins.tolist()) == ([14], [5])
    assert gaps(shipped_model("tsp"), replace(built, references=np.array([10.0]))) == pytest.approx([0.4])


def test_references_are_repeatable_and_beat_the_shipped_model():
    rng = np.random.default_rng(0)
    instances = [GeneratedDays("cvrp", "uniform", 50).sample(rng) for _ in range(3)]
    built, model = build_set(instances, range(3), iterations=100), shipped_model("cvrp")
    assert built.to_bytes() == build_set(instances, range(3), iterations=100).to_bytes()
    served = [each.length(decode(model, each, seed=seed)) for seed, each in enumerate(instances)]
    found = gaps(model, built)
    assert found == pytest.approx(served / built.references - 1)
    assert found.min() > -1e-9 and found.max() > 0


def test_instances_without_a_gap_are_left_out():
    built = build_set([ONE_POINT, RECTANGLE, ISLAND], [0, 1, 2], iterations=10)
    assert (built.instances, built.origins.tolist()) == ([RECTANGLE], [1])
    with pytest.raises(InputError, match="no gap can be measured"):
        build_set([ONE_POINT], [0], iterations=10)


def test_a_plan_over_a_missing_road_counts_as_the_worst_gap():
    assert gaps(shipped_model("tsp"), stored([ISLAND])).tolist() == [WORST_GAP]


def test_progress_is_reported_after_each_instance():
    shares = []
    gaps(shipped_model("tsp"), stored([RECTANGLE] * 2), on_progress=shares.append)
    assert shares == [0.5, 1]


def test_sets_come_back_exactly_and_in_order():
    loaded = PlainInstance(Geometry("haversine", np.array([[51.2, 4.4], [51.3, 4.1]])), np.array([0, 2**60]), 2**60 + 1)
    sets = {"z": stored([RECTANGLE, ISLAND, loaded]), "a": stored([ONE_POINT])}
    back, mean_gaps = unpack_sets(pack_sets(sets, {"a": 0.1, "z": 0.2}))
    assert list(mean_gaps.items()) == [("z", 0.2), ("a", 0.1)]
    assert list(back) == ["z", "a"]
    assert [each.key for each in back["z"].instances] == [each.key for each in sets["z"].instances]
    assert back["z"].references.tolist() == [1 / 3, 2 / 3, 1]


def test_whole_number_coordinates_are_stored_compactly():
    rng = np.random.default_rng(0)
    places = rng.integers(100_000, size=(20, 110, 2)).astype(float)
    instances = [PlainInstance(Geometry("euclidean", each), rng.integers(100, size=110), 500) for each in places]
    assert len(stored(instances).to_bytes()) < 10 * 20 * 110


def test_a_set_that_is_cut_short_is_refused():
    with pytest.raises(CorruptError, match="cut short"):
        EvaluationSet.from_bytes(stored([RECTANGLE]).to_bytes()[:-9])
