"""A new base model reaches a store through the gate."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.store.make_data_folder import DATA_FOLDERS
from tests.support.stores import learn, noisy, quick_settings, seed_small, small_base, spec, task_row, version_row
from wellworn.errors import ConflictError
from wellworn.learning.evaluation.sets import build_set, gaps
from wellworn.policies.model import shipped_model
from wellworn.sources.named import named_source
from wellworn.store import offers
from wellworn.store.offers import offer
from wellworn.updates.judging import TOGETHER
from wellworn.updates.update import run_update


def poor_base(problem):
    base, model = small_base(problem), noisy(shipped_model(problem), 1)
    return replace(base, model=model, gaps={name: float(gaps(model, each).mean()) for name, each in base.sets.items()})


def test_a_release_with_better_base_models_offers_them_once_and_the_old_versions_stay(tmp_path):
    seed_small(quick_settings(tmp_path), poor_base).close()
    settings = quick_settings(tmp_path, offer_base_models=True)
    seed_small(settings).close()
    with seed_small(settings) as store:
        assert [(task.problem, task.method) for task in store.tasks.all()] == [("cvrp", "offer"), ("tsp", "offer")]
        run_update(store, store.leases.claim("cvrp"))
        task = store.tasks.all()[0]
        assert (task.state, [row["task"] for row in task.gate]) == ("promoted", [TOGETHER, "base-uniform", "base-ring"])
        assert store.versions.model(3).to_bytes() == shipped_model("cvrp").to_bytes()
        assert version_row(store, 3).buffer_counts.keys() == {"base-uniform", "base-ring"}
        assert [each.name for each in store.patterns("cvrp")] == store.forgetting()[0].tasks
        assert store.versions.promote(1).live


def base_with_a_further_task(problem):
    base, rng = small_base(problem), np.random.default_rng(0)
    if problem == "tsp":
        return base
    slots = build_set([named_source("cvrp", "slots", 15).sample(rng) for _ in range(2)], range(2))
    return replace(base, sets=base.sets | {"base-slots": slots}, gaps=base.gaps | {"base-slots": 0.0})


def test_the_released_data_folder_gets_new_base_tasks_only_with_a_model_that_passes(tmp_path, monkeypatch):
    settings = quick_settings(tmp_path, offer_base_models=True, gate_tolerance=0.5)
    shutil.copytree(DATA_FOLDERS / "0.1.0", settings.data_dir)

    def offered(store, scale, seed=0):
        """The end of a start under a release whose CVRP model is the shipped one, with so much noise."""
        models = {"cvrp": noisy(shipped_model("cvrp"), scale, seed), "tsp": store.versions.model(2)}
        monkeypatch.setattr(offers, "shipped_model", models.get)
        offers.offer_shipped(store.database, store.files, base_with_a_further_task)
        run_update(store, store.leases.claim("cvrp"))
        return store.tasks.all()[-1]

    with seed_small(settings.model_copy(update={"offer_base_models": False})) as store:
        store.tasks.cancel(store.tasks.all()[-1].id)
        store.versions.promote(1)
        poor = offered(store, 3)
        assert [row["task"] for row in poor.gate] == [TOGETHER, "base-uniform", "base-ring", "base-slots"], poor.reason
        assert poor.state == "rejected"
        assert "base-slots" not in [each.name for each in store.patterns("cvrp")]

        for seed in range(2):  # The second time, the task is there already, from a version that was rolled back.
            store.versions.promote(poor.model_version)
            good = offered(store, 1e-6, seed)
            assert good.state == "promoted", good.reason
            forgetting = store.forgetting()[0]
            assert forgetting.tasks == ["base-uniform", "base-ring", "base-slots"]
            assert forgetting.gaps[-1] == [row["gap_after"] for row in good.gate[1:]]
            assert store.figures()[0].gaps.keys() == set(forgetting.tasks)

        store.tidy()
        store.tasks.create(spec("east"))
        run_update(store, store.leases.claim("cvrp"))
        east = store.tasks.all()[-1]
        assert [row["task"] for row in east.gate or []] == ["east", *forgetting.tasks], east.reason


def test_a_store_that_was_seeded_with_this_releases_models_is_offered_nothing(tmp_path):
    with seed_small(quick_settings(tmp_path, offer_base_models=True)) as store:
        assert store.tasks.all() == []


def test_an_offered_model_learns_the_users_tasks_again_and_a_worse_one_is_rejected(store):
    learn(store, spec("north"))
    model = noisy(shipped_model("cvrp"), 1)
    task_id = offer(store.database, store.files, model, seconds=0.2)
    with pytest.raises(ConflictError, match="offered before"):
        offer(store.database, store.files, model)
    store.tidy()
    run_update(store, store.leases.claim("cvrp"))
    task = task_row(store, task_id)
    assert (task.state, task.offered_file, store.versions.live()["cvrp"]) == ("rejected", None, 3)
    assert task.reason.startswith(f"Not better on {TOGETHER}")
    assert store.versions.model(4).to_bytes() != model.to_bytes()
    assert "north" in version_row(store, 4).buffer_counts
