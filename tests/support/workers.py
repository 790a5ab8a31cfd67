"""Real `wellworn worker` processes, and the children in which they train."""

from contextlib import suppress

import psutil

from tests.support.servers import wait_for
from tests.support.service import WELLWORN
from tests.support.stores import environment, task_row
from wellworn.store.records import UNFINISHED


class Worker:
    def __init__(self, settings, log_file, *options):
        self._log_file = log_file
        with log_file.open("w") as log:
            command = [WELLWORN, "worker", *options]
            self.process = psutil.Popen(command, env=environment(settings), stdout=log, stderr=log)

    def log(self):
        return self._log_file.read_text()

    def family(self):
        return [self.process, *trainers(self.process.pid)]

    def kill(self):
        """As if its host had lost power."""
        if self.process.poll() is None:
            self.process.suspend()
            for process in reversed(self.family()):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()


def trainers(pid):
    found = []
    for child in psutil.Process(pid).children():
        with suppress(psutil.NoSuchProcess):
            found += [child] if "wellworn_worker.child" in child.cmdline() else []
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def saved_an_epoch(store, task_id):
    """Waits until the task's present lease has saved a checkpoint."""

    def saved():
        task = task_row(store, task_id)
        assert task.state in UNFINISHED, task.reason
        return (task.checkpoint_file or "").startswith(f"{task.id}-{task.token}.")

    wait_for(saved)


def judged(store, task_id):
    """Waits for the task to end, which it must do with the gate's verdict."""
    wait_for(lambda: store.tasks.get(task_id).state not in UNFINISHED)
    task = store.tasks.get(task_id)
    assert task.state in ("promoted", "rejected"), task.reason
    return task
