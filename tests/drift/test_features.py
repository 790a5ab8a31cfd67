from dataclasses import replace

import numpy as np
import pytest

from tests.support.drift import drawn
from tests.support.plain import KINDS, random_instance
from wellworn.drift.features import FEATURES, FEWEST_STOPS, measure
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PROBLEMS, PlainInstance

RESOLUTIONS = np.array([feature.resolution for feature in FEATURES])


def named(instance):
    return dict(zip((feature.name for feature in FEATURES), measure(instance), strict=True))


def moved(instance, kind, values):
    return replace(instance, geometry=Geometry(kind, values))


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("scale", [1e-9, 1e20])
def test_translation_rotation_and_scale_change_nothing(problem, scale):
    instance = random_instance(problem)
    turned = instance.geometry.values @ [[0.6, 0.8], [-0.8, 0.6]]
    assert measure(moved(instance, "euclidean", (turned + 5000) * scale)) == pytest.approx(measure(instance), abs=1e-5)


def test_the_unit_of_demand_changes_nothing():
    instance = random_instance("cvrp")
    in_grams = replace(instance, demands=instance.demands * 2**54, capacity=instance.capacity * 2**54)
    assert measure(in_grams) == pytest.approx(measure(instance), abs=1e-5)


def test_a_matrix_and_degrees_are_described_like_their_coordinates():
    instance = random_instance("cvrp")
    assert measure(moved(instance, "matrix", instance.geometry.dense())) == pytest.approx(measure(instance))
    in_degrees = moved(instance, "haversine", instance.geometry.values / 1000)
    assert np.all(np.abs(measure(in_degrees) - measure(instance)) < RESOLUTIONS / 10)


def test_values_worked_out_by_hand():
    # Six stops at 1 to 6 on a line from the depot, each asking for as much as it is far.
    line = Geometry("euclidean", np.column_stack([np.arange(7.0), np.zeros(7)]))
    values, mean_distance = named(PlainInstance(line, np.arange(7), 7)), 70 / 36
    expected = {
        "size": np.log(6),
        "route_stops": np.log(2),
        "demand_spread": (35 / 12) ** 0.5 / 3.5,
        "demand_by_depot": 1,
        "demand_by_edge": 0,
        "depot_offset": np.log(3.5 / mean_distance),
        "spacing": np.log(6**0.5 / mean_distance),
        "irregularity": 0,
        "voids": 0.5 / mean_distance,
        "asymmetry": 0,
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected, abs=3e-3)


@pytest.mark.parametrize(
    ("kind", "feature", "sign"),
    [("gaussian_mixture", "clustering", 1), ("grid", "irregularity", -1), ("ring", "voids", 1)],
)
def test_a_feature_moves_the_way_that_its_words_say(kind, feature, sign):
    shaped, plain = (np.mean([named(each)[feature] for each in drawn(name, 10, 100)]) for name in (kind, "uniform"))
    assert sign * (shaped - plain) > 0


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("kind", KINDS)
def test_the_smallest_instance_of_every_kind_has_finite_features(problem, kind):
    assert np.isfinite(measure(random_instance(problem, kind, FEWEST_STOPS))).all()


@pytest.mark.parametrize(
    "geometry",
    [
        Geometry("euclidean", np.ones((9, 2))),
        Geometry("euclidean", np.vstack([[1e30, 0], np.ones((8, 2))])),
        Geometry("matrix", np.where(np.eye(9), 0, np.inf)),
    ],
)
def test_degenerate_places_have_finite_features(geometry):
    assert np.isfinite(measure(PlainInstance(geometry, np.zeros(9, dtype=np.int64), 1))).all()


def test_a_huge_instance_is_sampled_but_keeps_its_size():
    assert named(random_instance("cvrp", size=30_000))["size"] == pytest.approx(np.log(30_000))
