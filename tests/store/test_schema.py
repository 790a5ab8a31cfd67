import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

import wellworn_migrations
from tests.store.make_data_folder import DATA_FOLDERS
from tests.support.stores import environment, quick_settings
from wellworn.errors import CorruptError
from wellworn.store.schema import REVISION
from wellworn.store.store import Store
from wellworn.store.tables import SqlRow


def test_the_migrations_make_the_tables_of_the_models(any_store):
    with any_store.database.read() as session:
        context = MigrationContext.configure(session.connection(), opts={"compare_server_default": True})
        assert compare_metadata(context, SqlRow.metadata) == []


def test_the_release_knows_its_newest_migration():
    assert wellworn_migrations.revisions()[0] == REVISION


def test_a_database_from_a_newer_release_is_refused(any_store):
    with any_store.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(CorruptError, match=r"schema 9999, from a newer release.*upgrade Wellworn"):
        any_store.prepare()


def test_replicas_that_start_together_migrate_and_seed_once(tmp_path, database_url):
    settings = quick_settings(tmp_path, database_url=database_url)
    at_a_signal = "from wellworn.cli.migrate import command; import wellworn_migrations; print(); input(); command()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0, "env": environment(settings)}
    replicas = [subprocess.Popen([sys.executable, "-u", "-c", at_a_signal], **pipes) for _ in range(3)]
    for replica in replicas:
        replica.stdout.readline()
    for replica in replicas:
        replica.stdin.write(b"\n")
    assert [replica.communicate()[0] for replica in replicas] == [f"The database has schema {REVISION}.\n".encode()] * 3
    with Store(settings) as store:
        assert [(each.version, each.problem) for each in store.versions.all()] == [(1, "cvrp"), (2, "tsp")]


def test_a_sqlite_file_is_copied_before_it_is_migrated(tmp_path):
    settings = quick_settings(tmp_path)
    shutil.copytree(DATA_FOLDERS / "0.1.0", settings.data_dir)
    before = dump(settings.sqlite_file)
    Store.open(settings).close()
    (copy,) = settings.data_dir.glob("wellworn.db.*")
    assert copy.name == "wellworn.db.schema-0001"
    assert dump(copy) == before != dump(settings.sqlite_file)


def dump(file):
    with closing(sqlite3.connect(file)) as connection:
        return list(connection.iterdump())
