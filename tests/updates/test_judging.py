from dataclasses import replace

import pytest
from scipy.stats import sem

from tests.support.stores import days, learn, noisy, quick_settings, seed_small, small_base, spec
from wellworn.learning.evaluation.sets import build_set, gaps, measure
from wellworn.store import leases, versions
from wellworn.updates import judging


def bad_base(problem):
    base = small_base(problem)
    model = noisy(base.model, 3)
    return replace(base, model=model, gaps={name: gaps(model, each).mean() for name, each in base.sets.items()})


@pytest.fixture(scope="module")
def new_set():
    return build_set(days(12, 50), range(12), iterations=1).to_bytes()


@pytest.fixture
def decoded(monkeypatch):
    """The models that were measured, once for each set."""
    models = []

    def counted(model, *arguments, **options):
        models.append(model)
        return measure(model, *arguments, **options)

    monkeypatch.setattr(judging, "measure", counted)
    return models


def judge(store, new_set, model, on_progress=lambda share: None):
    """The finished task, with `model` as its candidate."""
    task_id = store.tasks.create(spec("new")).id
    lease = store.leases.claim("cvrp")
    store.leases.save(lease, "evaluation", new_set)
    task, lineage = store.leases.open(lease)
    ending = judging.judge_candidate(store, lineage, task, model, on_progress)
    store.leases.finish(lease, replace(small_base("cvrp"), model=model), ending)
    return store.tasks.get(task_id)


def test_a_better_model_is_promoted(tmp_path, new_set):
    with seed_small(quick_settings(tmp_path), bad_base) as store:
        task = judge(store, new_set, small_base("cvrp").model)
        assert (task.state, store.versions.live()["cvrp"]) == ("promoted", task.model_version), task.reason
        finding, live = task.reason.splitlines()
        assert "shorter on 12 held-out days, requested with the default options." in finding
        assert live == "The live model changed: version 3 replaces version 1."
        new, *old = task.gate
        assert store.forgetting()[0].gaps == [[row[gap] for row in (*old, new)] for gap in ("gap_before", "gap_after")]


def test_a_worse_model_is_rejected_and_the_reason_says_where(store, new_set):
    task = judge(store, new_set, bad_base("cvrp").model)
    assert (task.state, task.model_version, store.versions.live()["cvrp"]) == ("rejected", 3, 1)
    finding, live, advice = task.reason.splitlines()
    assert finding.startswith("Not better on new")
    assert live == "The live model did not change: it is still version 1."
    assert "Train for longer, or request and learn these days with a time limit" in advice


def test_an_old_task_is_held_to_its_best_gap_and_what_is_known_is_not_decoded(store, new_set, decoded):
    learn(store, spec("north"), gaps={"north": -0.5})
    learn(store, spec("south"), gaps={"north": 0.9})
    candidate, shares = small_base("cvrp").model, []
    task = judge(store, new_set, candidate, shares.append)
    north = next(row for row in task.gate if row["task"] == "north")
    assert (north["gap_before"], north["gap_best"], north["passed"]) == (0.9, -0.5, False)
    assert -0.499 <= north["limit"] < -0.48
    # The ancestors on "new", version 1 on "south", and the live version on "north", to find the noise there.
    assert (decoded.count(candidate), len(decoded)) == (5, 5 + 3 + 1 + 1)
    assert (shares, shares[-1]) == (sorted(shares), 1)


def test_an_old_task_that_looks_worse_is_allowed_the_noise_of_its_paired_plans(store, new_set):
    base, candidate = small_base("cvrp"), bad_base("cvrp").model
    row = next(row for row in judge(store, new_set, candidate).gate if row["task"] == "base-uniform")
    losses = gaps(candidate, base.sets["base-uniform"]) - gaps(base.model, base.sets["base-uniform"])
    assert row["limit"] == pytest.approx(row["gap_best"] + 0.001 + 3.1824 * sem(losses), rel=1e-4)  # t(0.975, 3)


def test_a_new_decoder_measures_the_ancestry_again(store, new_set, monkeypatch):
    learn(store, spec("north"), gaps={"north": -0.5})
    for module in (leases, versions):
        monkeypatch.setattr(module, "DECODER_VERSION", module.DECODER_VERSION + 1)
    assert store.forgetting()[0].gaps[1][2] == -0.5  # Until the next update, the old decoder's figures stand.
    task = judge(store, new_set, store.versions.model(3))
    assert all(row["gap_after"] == row["gap_before"] for row in task.gate)
    assert task.gate[-1]["gap_best"] == task.gate[-1]["gap_before"] == store.forgetting()[0].gaps[1][2] != -0.5
