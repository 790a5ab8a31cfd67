"""A copy of a database, or an older backup of it, removes no file that the original wrote."""

import shutil
import subprocess
import uuid

import pytest
from click.testing import CliRunner

from tests.store.make_data_folder import DATA_FOLDERS
from tests.support.servers import program
from tests.support.stores import environment, learn, quick_settings, seed_small, spec
from wellworn.cli.main import main
from wellworn.store.store import Store


class Sqlite:
    def __init__(self, folder):
        self._folder = folder

    def new(self):
        return f"sqlite:///{self._folder}/{uuid.uuid4().hex}.db"

    def copy(self, url, into=None):
        into = into or self.new()
        shutil.copyfile(url.removeprefix("sqlite:///"), into.removeprefix("sqlite:///"))
        return into


class Postgres:
    """Its databases belong to a role with no special rights."""

    def __init__(self, server):
        self._server = server
        self._role = f"role_{uuid.uuid4().hex}"
        server.start()
        with server.client() as client:
            client.execute(f"CREATE ROLE {self._role} LOGIN")

    def new(self):
        name = f"test_{uuid.uuid4().hex}"
        with self._server.client() as client:
            client.execute(f"CREATE DATABASE {name} OWNER {self._role}")
        return f"postgresql://{self._role}@127.0.0.1:{self._server.port}/{name}"

    def copy(self, url, into=None):
        into = into or self.new()
        dump = subprocess.run([program("pg_dump"), "--clean", "--if-exists", url], check=True, capture_output=True)
        subprocess.run([program("psql"), into], input=dump.stdout, check=True, capture_output=True)
        return into


@pytest.fixture(params=["sqlite", "postgresql"])
def databases(request, tmp_path):
    return Sqlite(tmp_path) if request.param == "sqlite" else Postgres(request.getfixturevalue("postgres_server"))


def on(url, folder, **more):
    return quick_settings(folder, database_url=url, checkpoint_url=str(folder / "checkpoints"), **more)


def test_whatever_a_staging_copy_does_productions_files_stay(databases, tmp_path, caplog):
    with seed_small(on(databases.new(), tmp_path)) as production:
        north = learn(production, spec("north"))
        staging_url = databases.copy(production.settings.database_url)
        learn(production, spec("south"))
        files = set(production.files.names())

        with seed_small(on(staging_url, tmp_path, keep_versions=1)) as staging:
            tried = [learn(staging, spec(name)) for name in ("south", "east", "west")]
            written = set(staging.files.names()) - files
            production.tidy()
            assert set(staging.files.names()) == files | written
            for task in north, *tried:
                staging.delete_task(task.id)
            assert staging.missing_files() == {"cvrp": [], "tsp": []}
        assert files <= set(production.files.names())
        assert written - set(production.files.names()), "it removes its own"
        assert "wellworn migrate --own-files" in caplog.text


def test_an_older_backup_that_is_restored_in_place_leaves_the_newer_files(databases, tmp_path):
    settings = on(databases.new(), tmp_path)
    with seed_small(settings) as store:
        older = databases.copy(settings.database_url)
        version = learn(store, spec("north")).model_version
        newer = databases.copy(settings.database_url)
    databases.copy(older, into=settings.database_url)
    with seed_small(settings) as store:
        store.delete_task(learn(store, spec("south")).id)
    databases.copy(newer, into=settings.database_url)
    with seed_small(settings) as store:
        assert store.versions.live()["cvrp"] == version
        assert store.missing_files() == {"cvrp": [], "tsp": []}


def test_a_database_that_has_moved_can_be_told_that_the_files_are_its_own(tmp_path, caplog):
    databases = Sqlite(tmp_path)
    with seed_small(on(databases.new(), tmp_path)) as store:
        north = learn(store, spec("north"))
    with seed_small(on(databases.copy(store.settings.database_url), tmp_path)) as moved:
        moved.delete_task(north.id)
        assert [name for name in moved.files.names() if name.startswith(north.id) and ".evaluation." in name]
        assert CliRunner().invoke(main, ["migrate", "--own-files"], env=environment(moved.settings)).exit_code == 0
        caplog.clear()
        moved.tidy()
        assert [name.split(".")[1] for name in moved.files.names() if name.startswith(north.id)] == ["model"]
        assert not caplog.text


@pytest.mark.parametrize("is_shared", [False, True])
def test_an_earlier_releases_files_are_a_databases_own_only_in_its_data_folder(tmp_path, is_shared):
    folder = shutil.copytree(DATA_FOLDERS / "0.1.0", tmp_path / "data")
    checkpoint_url = str(folder / "checkpoints") if is_shared else None
    with Store.open(quick_settings(tmp_path, checkpoint_url=checkpoint_url)) as store:
        files = set(store.files.names())
        store.delete_task(store.tasks.all()[0].id)
        assert (files <= set(store.files.names())) == is_shared


@pytest.mark.parametrize("is_released", [False, True])
def test_the_data_folder_is_private(tmp_path, is_released):
    settings = quick_settings(tmp_path)
    if is_released:
        shutil.copytree(DATA_FOLDERS / "0.1.0", settings.data_dir, ignore=shutil.ignore_patterns("*.json"))
    seed_small(settings).close()
    modes = {path.name: path.stat().st_mode & 0o077 for path in [settings.data_dir, *settings.data_dir.iterdir()]}
    assert set(modes.values()) == {0}, modes


def test_a_folder_that_holds_other_things_stays_open_around_private_data(tmp_path):
    (tmp_path / "orders.csv").touch()
    tmp_path.chmod(0o755)
    seed_small(quick_settings(tmp_path, data_dir=tmp_path)).close()
    modes = [(tmp_path / name).stat().st_mode & 0o777 for name in (".", "wellworn.db", "checkpoints")]
    assert modes == [0o755, 0o600, 0o700]
