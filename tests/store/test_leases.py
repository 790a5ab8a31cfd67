from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.support.stores import finish, learn, small_base, spec, task_row
from wellworn.store.queue import MAX_CRASHES, LeaseLostError
from wellworn.store.tables import TaskRow


def expire(store, lease):
    with store.database.write() as session:
        session.get(TaskRow, lease.task_id).heartbeat_at -= timedelta(seconds=store.settings.lease_seconds)


def test_one_problem_runs_in_order_and_two_side_by_side(any_store):
    first, second, tours = (any_store.tasks.create(s) for s in (spec("a"), spec("b"), spec("c", problem="tsp")))
    assert any_store.leases.is_any_due()
    with ThreadPoolExecutor(4) as pool:
        (lease,) = filter(None, pool.map(any_store.leases.claim, ["cvrp"] * 4))
    assert (lease.task_id, any_store.leases.claim().task_id) == (first.id, tours.id)
    assert not any_store.leases.is_any_due()
    version = finish(any_store, lease).model_version
    following = any_store.leases.claim("cvrp")
    assert (following.task_id, following.parent) == (second.id, version)


@pytest.mark.parametrize("loss", ["replaced", "cancelled", "deleted"])
def test_a_lost_lease_can_write_nothing(any_store, loss):
    store, leases = any_store, any_store.leases
    task = store.tasks.create(spec())
    lease = leases.claim("cvrp")
    if loss == "replaced":
        expire(store, lease)
        assert leases.claim("cvrp").token != lease.token
    else:
        (store.tasks.cancel if loss == "cancelled" else store.delete_task)(task.id)
    before = store.tasks.all(), store.versions.all(), store.files.names()
    for write in (
        lambda: leases.report(lease, "gate", 0.9),
        lambda: leases.save(lease, "checkpoint", b"late"),
        lambda: leases.finish(lease, small_base("cvrp"), None),
    ):
        with pytest.raises(LeaseLostError):
            write()
    assert leases.renew([lease]) == [lease]
    leases.fail(lease, "late")
    leases.release(lease)
    assert (store.tasks.all(), store.versions.all(), store.files.names()) == before


def test_a_heartbeat_keeps_the_lease(store):
    store.tasks.create(spec())
    lease = store.leases.claim("cvrp")
    expire(store, lease)
    assert store.leases.renew([lease]) == []
    assert store.leases.claim("cvrp") is None


def test_a_task_that_keeps_crashing_fails_and_lets_the_next_one_run(store):
    doomed, following = store.tasks.create(spec("doomed")), store.tasks.create(spec("next"))
    for _ in range(MAX_CRASHES):
        store.leases.release(store.leases.claim("cvrp"))  # A shutdown is no crash.
        lease = store.leases.claim("cvrp")
        assert lease.task_id == doomed.id
        expire(store, lease)
        if task_row(store, doomed.id).crashes < MAX_CRASHES - 1:
            store.leases.release(lease, crash="it ran out of memory")
    assert store.leases.claim("cvrp").task_id == following.id
    assert store.tasks.get(doomed.id).state == "failed"
    assert "its worker stopped answering" in store.tasks.get(doomed.id).reason


def test_crashes_between_saved_epochs_do_not_add_up(store):
    task = store.tasks.create(spec())
    for epoch in range(MAX_CRASHES + 1):
        lease = store.leases.claim("cvrp")
        store.leases.save(lease, "checkpoint", bytes([epoch]))
        store.leases.release(lease, crash="its host went away")
    assert store.tasks.get(task.id).state == "queued"


def test_a_rollback_during_training_queues_the_task_once_more(any_store):
    store = any_store
    rolled_back = learn(store, spec("north")).model_version
    task = store.tasks.create(spec("south"))
    lease = store.leases.claim("cvrp")
    store.leases.save(lease, "checkpoint", b"trained on top of north")
    store.versions.promote(1)
    assert finish(store, lease).state == "queued"
    assert (store.versions.live()["cvrp"], len(store.versions.all())) == (1, 3)

    lease = store.leases.claim("cvrp")
    assert (lease.parent, task_row(store, task.id).checkpoint_file) == (1, None)
    store.versions.promote(rolled_back)
    task = finish(store, lease)
    assert (task.state, task.model_version, store.versions.live()["cvrp"]) == ("passed", 4, rolled_back)
    assert "judged against version 1, and version 3 went live meanwhile" in task.reason
