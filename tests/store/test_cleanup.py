import pytest
from sqlalchemy import select

from tests.support.servers import RedisServer
from tests.support.stores import days, learn, quick_settings, seed_small, spec, stored_file, task_row, version_row
from wellworn.errors import GoneError, InputError
from wellworn.store.instances import UNUSED_LIFETIME
from wellworn.store.leases import LeaseLostError
from wellworn.store.spec import TaskSpec
from wellworn.store.store import Store
from wellworn.store.tables import InstanceRow


def places_in_buffers(store):
    files = [name for name in store.files.names() if ".buffer." in name]
    return {step.instance.key for file in files for step in store.buffers.open(file).experiences()}


def test_deleting_a_task_removes_its_places_from_everywhere(tmp_path, database_url, redis_server):
    with seed_small(quick_settings(tmp_path, database_url=database_url, redis_url=redis_server.url)) as store:
        month = days()
        keys = {day.key for day in month}
        north = learn(store, TaskSpec("north", month))
        evaluation_file = task_row(store, north.id).evaluation_file
        learn(store, spec("south"))
        learn(store, spec("rejected"), passed=False)
        assert keys & places_in_buffers(store)  # Reading them also puts them all in Redis.

        store.delete_task(north.id)

        assert store.buffers.generations() == {version_row(store, 2).buffer_file.partition(".")[0]}
        assert not keys & places_in_buffers(store)
        assert evaluation_file not in store.files.names()
        with store.database.read() as session:
            assert session.scalars(select(InstanceRow.id)).all() == []
        if database_url is None:
            assert month[0].geometry.values[1].tobytes() not in store.settings.sqlite_file.read_bytes()
        assert store.forgetting()[0].tasks == ["base-uniform", "base-ring", "south"]
        assert list(store.figures()[0].buffer) == ["base-uniform", "south"]
        assert [(v.task, v.pruned) for v in store.versions.all() if v.version == 3] == [(None, False)]
        assert store.tasks.create(spec("north")).state == "queued"


def test_days_that_another_task_uses_stay(store):
    first, second = (store.tasks.create(TaskSpec(name, days())) for name in ("first", "second"))
    store.delete_task(first.id)
    assert len(store.tasks.instances(second.id)) == 12


def test_a_running_update_starts_again_without_the_deleted_steps(store):
    north = learn(store, spec("north"))
    store.tasks.create(spec("south"))
    lease = store.leases.claim("cvrp")
    checkpoint = store.leases.save(lease, "checkpoint", b"epoch 3")
    store.delete_task(north.id)
    with pytest.raises(LeaseLostError):
        store.leases.open(lease)
    task, lineage = store.leases.open(store.leases.claim("cvrp"))
    assert store.files.read(task.checkpoint_file) == store.files.read(checkpoint) == b"epoch 3"
    assert "north" not in [each.name for each in lineage.tasks] + list(lineage.head.buffer_counts)


def test_a_deletion_while_redis_is_down_is_completed_by_the_next_sweep(tmp_path, redis_server):
    stopped = RedisServer()
    with seed_small(quick_settings(tmp_path, redis_url=redis_server.url)) as store:
        north = learn(store, spec("north"))
        store.buffers.open(version_row(store, north.model_version).buffer_file)
        unreachable = store.settings.model_copy(update={"redis_url": stopped.url})
        with Store(unreachable) as cut_off:
            cut_off.delete_task(north.id)
        assert (store.tasks.all(), len(store.buffers.generations())) == ([], 1)
        store.tidy()
        assert store.buffers.generations() == set()


def test_retention_spares_the_base_the_live_version_and_its_parent(tmp_path, database_url):
    with seed_small(quick_settings(tmp_path, database_url=database_url, keep_versions=1)) as store:
        for name in "abc":
            learn(store, spec(name))
        for name in "de":
            learn(store, spec(name), passed=False)
        pruned_file = stored_file(store, version_row(store, 3).model_file)
        store.tidy()
        assert [version.version for version in store.versions.all() if version.pruned] == [3, 6]
        assert not pruned_file.exists()
        assert all(store.versions.model(version) for version in (1, 2, 4, 5, 7))
        with pytest.raises(GoneError, match="version 3 were pruned"):
            store.versions.promote(3)
        assert store.forgetting()[0].versions == [1, 3, 4, 5]


def test_a_sweep_spares_what_a_running_task_needs(tmp_path):
    with seed_small(quick_settings(tmp_path, keep_versions=1)) as store:
        learn(store, spec("parent"))
        learn(store, spec("newest"), passed=False)
        store.tasks.create(spec())
        lease = store.leases.claim("cvrp")
        unpublished = store.files.write(lease.generation, "model", b"about to be published")
        store.versions.promote(1)
        store.tidy()
        assert store.versions.model(lease.parent)
        assert unpublished in store.files.names()
        store.tasks.cancel(lease.task_id)
        store.tidy()
        assert unpublished not in store.files.names()


def test_an_instance_that_no_task_uses_expires(any_store):
    unused, renewed, *month = days(14)
    ids = [any_store.instances.add(day) for day in (unused, renewed)]
    task = any_store.tasks.create(TaskSpec("north", month))
    with any_store.database.write() as session:
        for instance in session.scalars(select(InstanceRow)):
            instance.stored_at -= UNUSED_LIFETIME
    any_store.instances.add(renewed)
    any_store.tidy()
    with pytest.raises(InputError) as raised:
        any_store.instances.resolve(ids)
    assert [fault.field for fault in raised.value.faults] == ["instances[0]"]
    assert len(any_store.tasks.instances(task.id)) == 12
