from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, text
from sqlalchemy.exc import IntegrityError

from tests.support.servers import wait_for
from tests.support.stores import quick_settings, seed_small, spec
from wellworn.errors import UnavailableError
from wellworn.store.tables import InstanceRow, StoreRow


def test_an_outage_is_unavailable_and_ends_by_itself(tmp_path, postgres_server, postgres_url):
    with seed_small(quick_settings(tmp_path, database_url=postgres_url)) as store:
        postgres_server.stop()
        for call in (store.versions.live, store.figures, store.prepare, lambda: store.tasks.create(spec())):
            with pytest.raises(UnavailableError, match="the database is unavailable"):
                call()
        postgres_server.start()
        assert store.tasks.create(spec()).state == "queued"


def test_a_restart_between_two_calls_goes_unnoticed(tmp_path, postgres_server, postgres_url):
    with seed_small(quick_settings(tmp_path, database_url=postgres_url)) as store:
        postgres_server.stop()
        postgres_server.start()
        assert store.versions.live() == {"cvrp": 1, "tsp": 2}


def test_a_frozen_server_fails_every_caller_and_a_statement_in_progress(tmp_path, postgres_server, postgres_url):
    with seed_small(quick_settings(tmp_path, database_url=postgres_url)) as store, ThreadPoolExecutor(40) as threads:

        def sleep():
            with store.database.read() as session:
                session.execute(text("SELECT pg_sleep(20)"))

        with postgres_server.client() as client:
            calls = [threads.submit(sleep)]
            wait_for(lambda: client.execute("SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'").rowcount)
        with postgres_server.frozen():
            calls += [threads.submit(store.versions.live) for _ in range(39)]
            errors = [call.exception(timeout=30) for call in calls]
            assert {(type(error), error.code) for error in errors} == {(UnavailableError, "database_unavailable")}
            assert not store.database.accepts_writes()
        wait_for(store.database.accepts_writes)
        assert store.tasks.create(spec()).state == "queued"


def test_a_slow_statement_is_not_taken_for_a_frozen_server(tmp_path, postgres_url):
    with seed_small(quick_settings(tmp_path, database_url=postgres_url)) as store, store.database.read() as session:
        assert session.scalar(text("SELECT 1 FROM pg_sleep(2.5)")) == 1


def test_a_read_only_server_accepts_no_writes(tmp_path, postgres_url):
    seed_small(quick_settings(tmp_path, database_url=postgres_url)).close()
    read_only = f"{postgres_url}%20-cdefault_transaction_read_only%3Don"
    with seed_small(quick_settings(tmp_path, database_url=read_only)) as store:
        assert store.versions.live()
        assert not store.database.accepts_writes()


def test_asking_whether_writes_are_accepted_changes_nothing_and_waits_for_no_writer(any_store):
    with any_store.database.write():
        assert any_store.database.accepts_writes()
    known_id = any_store.database.id
    assert any_store.database.accepts_writes()
    with any_store.database.read() as session:
        assert session.scalar(select(StoreRow.id)) == known_id


def test_an_error_does_not_quote_what_was_being_stored(store):
    with pytest.raises(IntegrityError) as raised, store.database.write() as session:
        session.add(InstanceRow(id="51.2194", data=b""))
    assert "51.2194" not in str(raised.value)
