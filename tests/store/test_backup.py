import io
import tarfile

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from tests.store.make_data_folder import DATA_FOLDERS
from tests.support.driven import driven_day
from tests.support.stores import days, environment, learn, quick_settings, seed_small, spec
from wellworn.cli.main import main
from wellworn.store.backup import back_up, restore
from wellworn.store.spec import TaskSpec
from wellworn.store.store import Store
from wellworn.store.tables import SqlRow


def wellworn(settings, *arguments, **more):
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment(settings), **more)


def contents(store):
    """Every row and every file."""
    tables = [table for table in SqlRow.metadata.sorted_tables if table.name not in ("store", "files")]
    with store.database.read() as session:
        rows = {table.name: session.execute(select(table).order_by(*table.primary_key)).all() for table in tables}
    return rows, {name: store.files.read(name) for name in store.files.names()}


def test_a_backup_brings_back_everything_beside_the_newer_files(any_store, tmp_path, postgres_server):
    file = tmp_path / "backup.tar"
    north = learn(any_store, TaskSpec("north", instances=days(), seconds=0.2))
    any_store.solves.create(b"{}", keep_seconds=60, most_unfinished=1, request_id=None)
    any_store.sites.record("north", driven_day())
    backed_up = contents(any_store)
    assert wellworn(any_store.settings, "backup", file).exit_code == 0
    assert file.stat().st_mode & 0o077 == 0
    learn(any_store, spec("south"))
    newer = contents(any_store)

    postgres_server.start()
    settings = any_store.settings.model_copy(update={"database_url": postgres_server.new_database()})
    assert wellworn(settings, "restore", file).exit_code == 0
    with Store.open(settings) as restored:
        assert contents(restored) == backed_up
        assert learn(restored, spec("east")).model_version == 4
        restored.delete_task(north.id)
        assert len([name for name in restored.files.names() if name.startswith(north.id)]) == 1  # Its weights.
    assert contents(any_store) == newer


def test_a_backup_is_whole_though_a_task_is_deleted_and_another_learned_meanwhile(any_store, tmp_path, monkeypatch):
    north = learn(any_store, spec("north"))
    read = any_store.files.read

    def read_after_changes(name):
        monkeypatch.undo()
        with Store(any_store.settings) as worker:
            worker.delete_task(north.id)
            learn(worker, spec("south"))
        return read(name)

    monkeypatch.setattr(any_store.files, "read", read_after_changes)
    backup = io.BytesIO()
    back_up(any_store, backup)
    with Store(quick_settings(tmp_path / "restored")) as restored:
        restore(io.BytesIO(backup.getvalue()), restored)
        assert contents(restored) == contents(any_store)


def test_a_backup_goes_through_pipes_and_never_over_a_database_in_use(store, tmp_path):
    backup = wellworn(store.settings, "backup", "-").stdout_bytes
    assert "this database is in use" in wellworn(store.settings, "restore", "-", input=backup).output
    new = quick_settings(tmp_path / "new")
    for damaged in b"", b"a,b\n1,2\n", backup[: len(backup) // 2]:
        assert "no whole backup" in wellworn(new, "restore", "-", input=damaged).output
    assert wellworn(new, "restore", "-", input=backup).exit_code == 0


def test_a_backup_that_fails_leaves_the_earlier_one(tmp_path):
    file = tmp_path / "backup.tar"
    file.write_text("yesterday's")
    (tmp_path / "data").mkdir()
    assert "has schema none" in wellworn(quick_settings(tmp_path), "backup", file).output
    assert file.read_text() == "yesterday's"


@pytest.mark.parametrize("release", ["0.1.0", "0.1.0-9f73ff6"])
def test_a_releases_data_folder_is_a_backup_too(tmp_path, postgres_url, release):
    with tarfile.open(tmp_path / "folder.tar.gz", "w:gz") as archive:
        archive.add(DATA_FOLDERS / release, ".")
    settings = quick_settings(tmp_path, database_url=postgres_url)
    assert wellworn(settings, "restore", tmp_path / "folder.tar.gz").exit_code == 0
    with seed_small(settings) as store:
        assert [task.name for task in store.tasks.all()] == ["north", "south"]
        assert store.missing_files() == {"cvrp": [], "tsp": []}
