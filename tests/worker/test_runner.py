"""The embedded runner."""

import os

from tests.support.servers import wait_for
from tests.support.service import running_service
from tests.support.stores import quick_settings, seed_small, spec, task_row
from tests.support.workers import has_ended, judged, saved_an_epoch, trainers
from wellworn.store.queue import MAX_CRASHES
from wellworn_worker.choice import runner_for


def test_a_killed_service_leaves_no_trainer_and_the_next_start_resumes(store, tmp_path):
    task = store.tasks.create(spec(seconds=3))
    with running_service(tmp_path, gate_instances=6) as service:
        saved_an_epoch(store, task.id)
        (trainer,) = trainers(service.process.pid)
        service.process.kill()
        wait_for(lambda: has_ended(trainer))
    assert store.tasks.get(task.id).state == "queued"
    with running_service(tmp_path, gate_instances=6) as service:
        assert judged(store, task.id).model_version == 3
        assert "resumes after epoch" in service.log()


def test_a_trainer_has_low_priority_and_one_thread_and_ends_when_cancelled(tmp_path):
    with seed_small(quick_settings(tmp_path, training_nice=1)) as store, runner_for(store) as runner:
        task = store.tasks.create(spec(seconds=3600))
        runner.wake()
        wait_for(lambda: store.tasks.get(task.id).stage)
        (trainer,) = trainers(os.getpid())
        assert (trainer.nice(), trainer.environ()["OMP_NUM_THREADS"]) == (min(19, os.nice(0) + 1), "1")
        store.tasks.cancel(task.id)
        wait_for(lambda: has_ended(trainer))


def test_a_trainer_that_is_killed_again_and_again_fails_its_task(store):
    task = store.tasks.create(spec())
    with runner_for(store) as runner:
        for crashes in range(1, MAX_CRASHES + 1):
            runner.wake()
            wait_for(lambda: trainers(os.getpid()))[0].kill()
            wait_for(lambda crashes=crashes: task_row(store, task.id).crashes == crashes)
    assert store.tasks.get(task.id).state == "failed"
    assert "killed by signal 9" in store.tasks.get(task.id).reason
