import errno
import os

import pytest

from tests.support.stores import learn, quick_settings, seed_small, spec, stored_file
from wellworn.errors import CorruptError, UnavailableError
from wellworn.updates.update import run_update


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: b"R" + data[1:]], ids=["cut", "changed"])
def test_a_damaged_file_is_refused(store, damage):
    name = store.files.write("first", "model", b"routes")
    assert store.files.read(name) == b"routes"
    stored_file(store, name).write_bytes(damage(b"routes"))
    with pytest.raises(CorruptError, match="cut short or damaged"):
        store.files.read(name)


def test_a_process_with_another_folder_is_told_why_it_finds_nothing(store, tmp_path):
    elsewhere = store.settings.model_copy(update={"checkpoint_url": str(tmp_path / "elsewhere")})
    with seed_small(elsewhere) as other, pytest.raises(UnavailableError, match="must see the same folder"):
        other.versions.model(1)


def test_files_can_live_on_another_filesystem(tmp_path):
    with seed_small(quick_settings(tmp_path, checkpoint_url=f"memory://{tmp_path.name}")) as store:
        stray = store.files.write("stray", "model", b"routes")
        version = learn(store, spec()).model_version
        store.tidy()
        assert store.versions.model(version).problem == "cvrp"
        assert stray not in store.files.names()
        assert [path.name for path in store.settings.data_dir.iterdir()] == ["wellworn.db"]


def test_two_databases_can_share_a_folder(store, tmp_path):
    second = store.settings.model_copy(update={"database_url": f"sqlite:///{tmp_path}/second.db"})
    version = learn(store, spec()).model_version
    with seed_small(second) as other:
        other.tidy()
    assert store.versions.model(version).problem == "cvrp"


@pytest.mark.parametrize("number", [errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EROFS])
def test_a_fault_of_a_mounted_folder_leaves_the_task_queued(store, monkeypatch, number):
    def fault(_):
        raise OSError(number, os.strerror(number))

    task = store.tasks.create(spec())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fault)
        run_update(store, store.leases.claim())
    assert store.tasks.get(task.id).state == "queued"


def test_while_a_folder_is_not_mounted_nothing_is_written_in_its_place_or_counts_as_removed(store, tmp_path):
    name = store.files.write("stray", "model", b"routes")
    mount = store.settings.checkpoint_folder
    mount.rename(tmp_path / "away")
    mount.mkdir()
    for call in lambda: store.files.read(name), lambda: store.files.write("a", "b", b""), store.tidy, store.files.ping:
        with pytest.raises(UnavailableError):
            call()
    mount.rmdir()
    (tmp_path / "away").rename(mount)
    assert store.files.read(name) == b"routes"
    store.tidy()
    assert name not in store.files.names()
