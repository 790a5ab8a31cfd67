from collections import Counter
from dataclasses import replace

import pytest
from scipy.stats import sem

from tests.support.stores import days, learn, noisy, quick_settings, seed_small, small_base, spec
from wellworn.learning.evaluation.sets import EvaluationSet, build_set, gaps
from wellworn.problem.schema import Options
from wellworn.store import leases, versions
from wellworn.updates import judging


def bad_base(problem):
    base = small_base(problem)
    model = noisy(base.model, 3)
    return replace(base, model=model, gaps={name: gaps(model, each).mean() for name, each in base.sets.items()})


@pytest.fixture(scope="module")
def new_set():
    return build_set(days(12, 50), range(12), iterations=1)


@pytest.fixture
def planned(monkeypatch):
    """How many plans were made of days of each size."""
    counts, mark = Counter(), EvaluationSet.mark

    def counted(self, *arguments):
        counts[self.instances[0].size] += 1
        return mark(self, *arguments)

    monkeypatch.setattr(EvaluationSet, "mark", counted)
    return counts


def judge(store, new_set, model, on_progress=lambda share: None, seconds=600):
    """The finished task, with `model` as its candidate."""
    task_id = store.tasks.create(spec("new")).id
    lease = store.leases.claim("cvrp")
    store.leases.save(lease, "evaluation", new_set.to_bytes())
    task, lineage = store.leases.open(lease)
    ending = judging.judge_candidate(store, lineage, task, model, seconds, on_progress)
    store.leases.finish(lease, replace(small_base("cvrp"), model=model), ending)
    return store.tasks.get(task_id)


def test_a_better_model_is_promoted_once_it_is_no_worse_under_other_options(tmp_path, new_set, monkeypatch):
    monkeypatch.setattr(judging, "_ENOUGH_EFFORT", 10)
    with seed_small(quick_settings(tmp_path), bad_base) as store:
        task = judge(store, replace(new_set, options=Options(decode="greedy")), small_base("cvrp").model)
        assert (task.state, store.versions.live()["cvrp"]) == ("promoted", task.model_version), task.reason
        finding, live = task.reason.splitlines()
        assert "shorter on 12 held-out days, requested with greedy decoding." in finding
        assert live == "The live model changed: version 3 replaces version 1."
        new, *old = task.gate
        assert [check["task"] for check in new["checks"]] == ["the default options", "a time limit of 1 s"]
        assert store.forgetting()[0].gaps == [[row[gap] for row in (*old, new)] for gap in ("gap_before", "gap_after")]


def test_a_worse_model_is_rejected_and_the_reason_says_where(store, new_set):
    base, candidate = small_base("cvrp"), bad_base("cvrp").model
    task = judge(store, new_set, candidate)
    assert (task.state, task.model_version, store.versions.live()["cvrp"]) == ("rejected", 3, 1)
    finding, live, advice = task.reason.splitlines()
    assert finding.startswith("Not better on new")
    assert live == "The live model did not change: it is still version 1."
    assert "Train for longer" in advice
    row = next(row for row in task.gate if row["task"] == "base-uniform")
    losses = gaps(candidate, base.sets["base-uniform"]) - gaps(base.model, base.sets["base-uniform"])
    assert row["limit"] == pytest.approx(row["gap_best"] + 0.001 + 3.1824 * sem(losses), rel=1e-4)  # t(0.975, 3)


def test_an_old_task_is_held_to_its_best_gap_and_every_ancestor_is_measured(store, new_set):
    learn(store, spec("north"), gaps={"north": -0.5})
    learn(store, spec("south"), gaps={"north": 0.9})
    shares = []
    task = judge(store, new_set, bad_base("cvrp").model, shares.append)
    north = next(row for row in task.gate if row["task"] == "north")
    assert (north["gap_before"], north["gap_best"], north["limit"], north["passed"]) == (0.9, -0.5, 0.9, False)
    assert shares == sorted(shares)
    store.versions.promote(task.model_version)
    assert all(None not in of_version for of_version in store.forgetting()[0].gaps)


def test_a_task_that_the_changed_part_does_not_plan_is_not_planned(store, new_set, planned):
    live = store.versions.model(1)
    other_start = {name: 2 * value for name, value in live.weights.items() if name.startswith("parts.start.")}
    task = judge(store, new_set, replace(live, weights=live.weights | other_start))
    assert planned == {50: 12}
    assert "plans are the same" in task.reason
    assert [row["passed"] for row in task.gate] == [False, True, True]


def test_a_gate_with_no_time_promotes_nothing_and_leaves_the_next_one_whole(tmp_path, new_set, planned):
    with seed_small(quick_settings(tmp_path), bad_base) as store:
        planned.clear()
        task = judge(store, new_set, small_base("cvrp").model, seconds=-1)
        assert (task.state, planned) == ("rejected", {})
        assert "too little time" in task.reason
        assert store.figures()[0].gains == {}
        store.versions.promote(task.model_version)
        store.delete_task(task.id)
        later = judge(store, new_set, bad_base("cvrp").model)
        assert all(row["gap_after"] > row["gap_before"] for row in later.gate)


def test_a_new_decoder_measures_the_ancestry_again(store, new_set, monkeypatch):
    learn(store, spec("north"), gaps={"north": -0.5})
    for module in (leases, versions):
        monkeypatch.setattr(module, "DECODER_VERSION", module.DECODER_VERSION + 1)
    assert store.forgetting()[0].gaps[1][2] == -0.5  # Until the next update, the old decoder's figures stand.
    task = judge(store, new_set, store.versions.model(3))
    assert all(row["gap_after"] == row["gap_before"] for row in task.gate)
    assert task.gate[-1]["gap_best"] == task.gate[-1]["gap_before"] == store.forgetting()[0].gaps[1][2] != -0.5
