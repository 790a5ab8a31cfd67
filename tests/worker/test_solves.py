"""Jobs on real workers, with Redis and PostgreSQL, and through faults."""

import json
from contextlib import ExitStack
from datetime import UTC, datetime

from tests.support.servers import wait_for
from tests.support.service import solve_request
from tests.support.stores import quick_settings, seed_small
from tests.support.workers import Worker
from wellworn.jobs.stored_solve import read_stored, to_stored
from wellworn_worker.celery_app import call_workers, queue_name
from wellworn_worker.loop import Runner
from wellworn_worker.solves import job_loop


def queue(store, **options):
    request = to_stored(solve_request(50, **options))
    return store.solves.create(request, keep_seconds=600, most_unfinished=100, request_id=None).id


def state_becomes(store, solve_id, state):
    wait_for(lambda: store.solves.get(solve_id).state == state)


def test_the_solve_of_a_killed_worker_is_answered_once_and_sigterm_gives_one_back(tmp_path, postgres_url, redis_server):
    settings = quick_settings(
        tmp_path, database_url=postgres_url, redis_url=redis_server.url, lease_seconds=3, job_concurrency=1
    )
    with seed_small(settings) as store, ExitStack() as stack:
        interrupted = queue(store, time_limit=1.5)
        call_workers(store)
        assert [redis_server.client().llen(queue_name(store, name)) for name in ("solves", "updates")] == [1, 0]
        first = Worker(settings, tmp_path / "first.log")
        stack.callback(first.kill)
        state_becomes(store, interrupted, "running")
        first.kill()
        killed_at = datetime.now(UTC)

        second = Worker(settings, tmp_path / "second.log", "--only", "solves")
        stack.callback(second.kill)
        state_becomes(store, interrupted, "solved")
        solve = store.solves.get(interrupted)
        assert solve.finished_at > killed_at
        assert sum(len(route["stops"]) for route in json.loads(solve.plan)["routes"]) == 50
        assert len(store.solves.take_summaries()) == 1
        wait_for(lambda: not redis_server.client().llen(queue_name(store, "solves")))

        endless = queue(store, time_limit=3600)
        state_becomes(store, endless, "running")
        second.process.terminate()
        assert second.process.wait(60) == 0
        assert store.solves.get(endless).state == "queued"


def test_a_solve_outlasts_an_outage_of_the_database(tmp_path, postgres_url, postgres_server, caplog):
    def read_and_lose_the_database(request):
        if not outages:
            outages.append(postgres_server.stop())
        return read_stored(request)

    outages = []
    with seed_small(quick_settings(tmp_path, database_url=postgres_url)) as store:
        solve_id = queue(store)
        with Runner(store, [job_loop(store, read_and_lose_the_database)]):
            try:
                wait_for(lambda: outages and "the database is unavailable" in caplog.text)
            finally:
                postgres_server.start()
            state_becomes(store, solve_id, "solved")


def test_an_effort_ends_at_the_jobs_time_limit(tmp_path):
    with seed_small(quick_settings(tmp_path, max_job_time_limit=0.2)) as store:
        solve_id = queue(store, effort=1e6)
        with Runner(store, [job_loop(store)]):
            state_becomes(store, solve_id, "solved")
        warnings = json.loads(store.solves.get(solve_id).plan)["warnings"]
        assert [warning["code"] for warning in warnings] == ["search_cut_short"]
