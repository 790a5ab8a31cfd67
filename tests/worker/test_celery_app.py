"""Faults, with real workers, Redis and PostgreSQL."""

import os
import re
import resource
from contextlib import ExitStack, contextmanager
from itertools import count

import pytest

from tests.support.contrary import contrary_days
from tests.support.servers import RedisServer, running, wait_for
from tests.support.service import running_service
from tests.support.stores import learn, quick_settings, seed_small, small_base, spec, stored_file, task_row, version_row
from tests.support.workers import Worker, has_ended, judged, saved_an_epoch, trainers
from wellworn.store.spec import TaskSpec
from wellworn_worker.celery_app import call_workers

TRAINING_SECONDS = 2.5


@pytest.fixture
def store(tmp_path, postgres_url, redis_server):
    settings = quick_settings(tmp_path, database_url=postgres_url, redis_url=redis_server.url, lease_seconds=3)
    with seed_small(settings) as opened:
        yield opened


@pytest.fixture
def start_worker(store, tmp_path):
    numbers = count()
    with ExitStack() as stack:

        def start():
            worker = Worker(store.settings, tmp_path / f"worker-{next(numbers)}.log")
            stack.callback(lambda: print(worker.log()))
            stack.callback(worker.kill)
            return worker

        yield start


@contextmanager
def gate_held(store):
    """An update that reaches the gate waits there for ever, since a file that it must read is an empty pipe."""
    file = stored_file(store, task_row(store, store.patterns("cvrp")[0].id).evaluation_file)
    data = file.read_bytes()
    file.unlink()
    os.mkfifo(file)
    yield
    file.unlink()
    file.write_bytes(data)


def resumed_after(worker):
    return int(wait_for(lambda: re.search(r"resumes after epoch (\d+)", worker.log()))[1])


def versions_of(store, task):
    return [version.version for version in store.versions.all() if version.task == task.name]


def test_killed_mid_epoch_and_again_before_promotion_a_task_makes_one_version(store, start_worker):
    task = store.tasks.create(spec(seconds=TRAINING_SECONDS))
    with gate_held(store):
        first = start_worker()
        saved_an_epoch(store, task.id)
        first.kill()

        second = start_worker()
        assert 1 <= resumed_after(second) < 10
        wait_for(lambda: store.tasks.get(task.id).stage == "gate")
        (trainer,) = trainers(second.process.pid)
        second.process.kill()
        wait_for(lambda: has_ended(trainer))
    assert len(store.versions.all()) == 2

    assert resumed_after(start_worker()) == 10
    assert judged(store, task.id).model_version == 3
    assert len(store.versions.all()) == 3


def test_a_worker_paused_past_its_lease_writes_nothing_when_it_wakes(store, start_worker, postgres_server):
    task = store.tasks.create(spec(seconds=TRAINING_SECONDS))
    sleeper = start_worker()
    saved_an_epoch(store, task.id)
    parent, trainer = sleeper.family()
    parent.suspend()
    trainer.suspend()
    postgres_server.stop()  # If either fell asleep holding the lock, this frees it sooner than the timeout would.
    postgres_server.start()
    assert resumed_after(start_worker()) >= 1
    finished = judged(store, task.id)
    before = store.versions.all(), store.forgetting()

    trainer.resume()
    wait_for(lambda: has_ended(trainer))
    parent.resume()
    assert (store.tasks.get(task.id), store.versions.all(), store.forgetting()) == (finished, *before)
    assert versions_of(store, task) == [3]


def test_redis_down_at_the_post_and_flushed_in_training(store, start_worker, redis_server, tmp_path):
    redis_server.stop()
    with running_service(tmp_path, database_url=store.settings.database_url, redis_url=redis_server.url) as service:
        worker = start_worker()
        generator = {"problem": "cvrp", "distribution": "ring", "size": 20}
        order = {"name": "north", "generator": generator, "budget": {"seconds": TRAINING_SECONDS}}
        answer = service.http.post("/tasks", json=order)
        assert (answer.status_code, answer.json()["state"]) == (202, "queued")
    wait_for(lambda: "Redis is unavailable" in worker.log())
    redis_server.start()
    saved_an_epoch(store, answer.json()["id"])
    redis_server.client().flushall()
    assert task_row(store, answer.json()["id"]).stage == "training"

    version = judged(store, answer.json()["id"]).model_version
    buffer, base = store.buffers.open(version_row(store, version).buffer_file), small_base("cvrp").buffer
    assert (len(buffer), {step.task for step in buffer.experiences()}) == (base.capacity, {"base-uniform", "north"})
    assert buffer.seen > base.seen + base.capacity

    redis_server.stop()
    redis_server.start()
    following = store.tasks.create(spec("south"))
    wait_for(lambda: store.tasks.get(following.id).state != "queued")


def test_messages_twice_a_rollback_and_a_database_restart_in_training(store, start_worker, postgres_server):
    learn(store, spec("north"))
    task = store.tasks.create(spec("south", seconds=TRAINING_SECONDS))
    for _ in range(2):
        call_workers(store)
    worker = start_worker()
    wait_for(lambda: store.tasks.get(task.id).stage)
    store.versions.promote(1, expected_live=3)
    wait_for(lambda: task_row(store, task.id).parent == 1)
    saved_an_epoch(store, task.id)
    postgres_server.stop()
    wait_for(lambda: "will resume from its last epoch: the database is unavailable" in worker.log())
    postgres_server.start()

    finished = judged(store, task.id)
    assert [(version.version, version.parent) for version in store.versions.all()[2:]] == [(3, 1), (4, 1)]
    assert store.versions.live()["cvrp"] == (4 if finished.state == "promoted" else 1)
    assert "north" not in [row["task"] for row in finished.gate] + list(version_row(store, 4).buffer_counts)


def test_a_site_is_learned_through_the_redis_buffer(store, start_worker):
    for day in contrary_days("reversed"):
        store.sites.record("north", day)
    start_worker()
    task = judged(store, store.tasks.create(TaskSpec("north-1", site="north")).id)
    assert task.state == "promoted", task.reason
    assert "habit" in store.versions.model(task.model_version).parts
    buffer = store.buffers.open(version_row(store, task.model_version).buffer_file)
    assert {step.task for step in buffer.experiences()} == {"base-uniform", "base-habits", "north-1"}


def test_a_full_disk_fails_the_task_and_leaves_no_part_of_a_file(store, start_worker, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Under the limit, Python would cache truncated modules.
    worker = start_worker()
    worker.process.rlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))  # The kernel refuses to write more of any file.
    task = store.tasks.create(spec())
    wait_for(lambda: store.tasks.get(task.id).finished_at)
    task = store.tasks.get(task.id)
    assert (task.state, task.reason) == ("failed", "the checkpoint file could not be written: File too large")
    assert not [name for name in store.files.names() if "checkpoint" in name]
    assert [version.live for version in store.versions.all()] == [True, True]


def test_two_problems_run_side_by_side_and_a_shutdown_gives_them_back(store, start_worker):
    for name, problem in [("first", "cvrp"), ("second", "cvrp"), ("tours", "tsp")]:
        store.tasks.create(spec(name, problem=problem, seconds=3600))
    worker = start_worker()
    children = wait_for(lambda: len(found := trainers(worker.process.pid)) == 2 and found)
    wait_for(lambda: [bool(task.stage) for task in store.tasks.all()] == [True, False, True])
    worker.process.terminate()
    assert worker.process.wait(120) == 0
    assert all(map(has_ended, children))
    assert [task.state for task in store.tasks.all()] == ["queued"] * 3


def test_a_worker_outlives_a_failover_of_redis(store, start_worker, redis_server):
    def listens():
        assert worker.process.poll() is None
        return any(client["cmd"] == "brpop" for client in redis.client_list())

    worker, redis = start_worker(), redis_server.client()
    wait_for(listens)
    with running(RedisServer()) as primary:
        redis.replicaof("127.0.0.1", primary.port)
        task = store.tasks.create(spec(seconds=3600))
        wait_for(lambda: "updates: Redis is unavailable" in worker.log() or worker.process.poll() is not None)
        assert store.tasks.get(task.id).state == "queued"
        store.delete_task(store.tasks.create(spec("south")).id)
        redis.replicaof("NO", "ONE")
    wait_for(lambda: store.tasks.get(task.id).state == "running")
    wait_for(listens)
