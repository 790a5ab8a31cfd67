from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tests.support.servers import wait_for
from tests.support.stores import (
    days,
    noisy,
    quick_settings,
    seed_small,
    small_base,
    spec,
    stored_file,
    task_row,
    version_row,
)
from wellworn.learning.state import read_state
from wellworn.store.spec import TaskSpec
from wellworn.updates.update import run_update


def run(store, task_spec):
    task = store.tasks.create(task_spec)
    run_update(store, store.leases.claim(task.problem))
    return store.tasks.get(task.id)


def assert_failed(store, task, reason):
    assert (task.state, task.model_version) == ("failed", None)
    assert reason in task.reason
    assert [version.live for version in store.versions.all()] == [True, True]


@pytest.mark.parametrize(("problem", "method", "parent"), [("cvrp", "llr-bc", 1), ("tsp", "fine-tuning", 2)])
def test_an_update_trains_remembers_and_is_judged(store, problem, method, parent):
    task = run(store, TaskSpec("north", days(problem=problem), seconds=0.3, method=method))
    assert [row["task"] for row in task.gate] == ["north", "base-uniform", "base-ring"], task.reason
    assert task.state == ("promoted" if all(row["passed"] for row in task.gate) else "rejected")
    assert (task.model_version, task.progress, task.stage) == (3, 1, None)
    assert store.versions.live()[problem] == (3 if task.state == "promoted" else parent)
    before, after = (store.versions.model(version).weights for version in (parent, 3))
    assert any((before[name] != after[name]).any() for name in before)
    assert set(version_row(store, parent).buffer_counts) == {"base-uniform"}
    assert set(version_row(store, 3).buffer_counts) == {"base-uniform", "north"}


def test_a_cancelled_update_stops_and_leaves_no_version(store):
    task = store.tasks.create(spec(seconds=3600))
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run_update, store, store.leases.claim("cvrp"))
        try:
            wait_for(lambda: task_row(store, task.id).evaluation_file and store.tasks.get(task.id).stage == "training")
            assert 6000 < store.tasks.get(task.id).seconds_left < 2 * 3600 + 60
        finally:
            store.tasks.cancel(task.id)
        running.result()
    assert (store.tasks.get(task.id).state, len(store.versions.all())) == ("cancelled", 2)


def test_a_nan_loss_fails_the_task(tmp_path):
    def broken_base(problem):
        return replace(small_base(problem), model=noisy(small_base(problem).model, np.nan))

    with seed_small(quick_settings(tmp_path), broken_base) as store:
        assert_failed(store, run(store, spec()), "NaN")


def test_a_truncated_checkpoint_fails_the_task(store):
    task = store.tasks.create(spec())
    lease = store.leases.claim("cvrp")
    store.leases.save(lease, "checkpoint", b"the first three epochs")
    stored_file(store, task_row(store, task.id).checkpoint_file).write_bytes(b"the first")
    run_update(store, lease)
    assert_failed(store, store.tasks.get(task.id), "is cut short or damaged")


def test_a_device_that_is_not_there_fails_the_task(tmp_path):
    with seed_small(quick_settings(tmp_path, device="cuda:99")) as store:
        assert_failed(store, run(store, spec()), "cuda:99")


def test_without_redis_the_task_goes_back_to_the_queue_with_its_references(tmp_path, redis_server):
    with seed_small(quick_settings(tmp_path, redis_url=redis_server.url)) as store:
        redis_server.stop()
        task = task_row(store, run(store, spec()).id)
        assert (task.state, task.crashes) == ("queued", 0)
        assert store.files.read(task.evaluation_file)


def test_a_methods_state_belongs_to_its_version_and_reaches_the_next_update(store):
    def stiffness(version):
        return read_state(store.files.read(version_row(store, version).state_file), "ewc")["stiffness"]

    store.versions.promote(run(store, spec("north", method="ewc")).model_version)
    store.tidy()
    run(store, spec("south", method="ewc"))
    assert (stiffness(4) >= stiffness(3)).all()
    assert stiffness(4).sum() > stiffness(3).sum() > 0
    assert version_row(store, run(store, spec("east")).model_version).state_file is None
