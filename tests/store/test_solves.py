"""The queue of jobs, on SQLite and PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from tests.support.stores import quick_settings, seed_small
from wellworn.errors import InputError, NotFoundError
from wellworn.store.queue import MAX_CRASHES, LeaseLostError
from wellworn.store.solves import QueueFullError, SolveLease
from wellworn.store.tables import SolveBodyRow, SolveRow

KEEP_SECONDS = 1000
SUMMARY = {"stops": 1}
OTHER = SolveLease("other", 1, None, runs_alone=False)


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def shared_store(request, tmp_path_factory):
    url = None
    if request.param == "postgresql":
        server = request.getfixturevalue("postgres_server")
        server.start()
        url = server.new_database()
    with seed_small(quick_settings(tmp_path_factory.mktemp("solves"), database_url=url)) as opened:
        yield opened


@pytest.fixture
def store(shared_store):
    with shared_store.database.write() as session:
        for table in SolveBodyRow, SolveRow:
            session.query(table).delete()
    return shared_store


def queue(store, request=b"{}", most=100):
    return store.solves.create(request, keep_seconds=KEEP_SECONDS, most_unfinished=most, request_id=None).id


def let_pass(store, seconds):
    with store.database.write() as session:
        for solve in session.scalars(select(SolveRow)):
            solve.expires_at -= timedelta(seconds=seconds)
            solve.heartbeat_at = solve.heartbeat_at and solve.heartbeat_at - timedelta(seconds=seconds)


def rows(store, table):
    with store.database.read() as session:
        return session.scalar(select(func.count()).select_from(table))


def test_solves_are_claimed_in_order_and_once(store):
    ids = [queue(store, b"%d" % number) for number in range(6)]
    first = store.solves.claim()
    assert (first.id, store.solves.request(first)) == (ids[0], b"0")
    with ThreadPoolExecutor(4) as workers:
        leases = list(workers.map(lambda _: store.solves.claim(), range(8)))
    assert sorted(lease.id for lease in leases if lease) == sorted(ids[1:])
    assert store.solves.count_unfinished() == {"queued": 0, "running": 6}


def test_a_worker_that_was_replaced_changes_nothing(store):
    solve_id, late = queue(store), store.solves.claim()
    let_pass(store, 20)
    assert store.solves.renew([late]) == []
    let_pass(store, 20)
    assert not store.solves.is_any_due()
    let_pass(store, 20)
    replacement = store.solves.claim()
    assert store.solves.renew([late, replacement]) == [late]
    with pytest.raises(LeaseLostError):
        store.solves.finish(late, b'"late"', SUMMARY)
    with pytest.raises(LeaseLostError):
        store.solves.fail(late, InputError("late"))
    store.solves.release(late)
    store.solves.finish(replacement, b'"plan"', SUMMARY)
    assert store.solves.get(solve_id).plan == b'"plan"'
    with pytest.raises(LeaseLostError):
        store.solves.request(replacement)
    assert [store.solves.take_summaries() for _ in range(2)] == [[SUMMARY], []]


def test_a_solve_that_kills_its_workers_comes_to_run_alone_and_then_fails(store):
    fatal, alone = queue(store), []
    for _ in range(MAX_CRASHES):
        shared = store.solves.claim([OTHER])
        lease = shared or store.solves.claim()
        assert lease.runs_alone == (shared is None)
        alone.append(lease.runs_alone)
        let_pass(store, 60)
    assert alone == [False, False, True, True]
    following = queue(store)
    assert store.solves.claim().id == following
    assert store.solves.get(fatal).error["code"] == "solver_died"


def test_giving_a_solve_back_is_no_crash(store):
    queue(store)
    for _ in range(MAX_CRASHES + 1):
        store.solves.release(store.solves.claim([OTHER]))
    assert store.solves.count_unfinished() == {"queued": 1, "running": 0}


def test_a_full_queue_refuses_until_a_solve_is_cancelled(store):
    solve_id, lease = queue(store, most=1), store.solves.claim()
    with pytest.raises(QueueFullError):
        queue(store, most=1)
    store.solves.delete(solve_id)
    with pytest.raises(LeaseLostError):
        store.solves.finish(lease, b"{}", SUMMARY)
    assert (store.solves.get(solve_id).state, rows(store, SolveBodyRow)) == ("cancelled", 0)
    assert queue(store, most=1)


def test_plans_and_waiting_requests_are_deleted_in_time_and_a_running_solve_is_not(store):
    solved, running, waiting = queue(store), queue(store), queue(store)
    store.solves.finish(store.solves.claim(), b"{}", SUMMARY)
    lease = store.solves.claim()
    store.solves.expire()
    assert rows(store, SolveBodyRow) == 3

    let_pass(store, KEEP_SECONDS)
    store.solves.renew([lease])
    with pytest.raises(NotFoundError):
        store.solves.get(solved)
    store.solves.expire()
    assert rows(store, SolveBodyRow) == 1
    assert store.solves.get(running).state == "running"
    assert store.solves.get(waiting).error["code"] == "no_worker"

    store.solves.delete(running)
    assert store.solves.take_summaries() == [SUMMARY]
    let_pass(store, KEEP_SECONDS)
    store.solves.expire()
    assert rows(store, SolveRow) == rows(store, SolveBodyRow) == 0


def test_an_id_of_any_text_is_unknown(store):
    with pytest.raises(NotFoundError):
        store.solves.get("a\0'")
