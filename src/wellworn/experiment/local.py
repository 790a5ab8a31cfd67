"""Makes runs on this machine, in this process or in several."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection
from threading import Thread
from typing import NamedTuple

from wellworn.errors import TrainingError
from wellworn.experiment.folder import ResultsFolder
from wellworn.experiment.run import Run


class Ended(NamedTuple):
    """Without a `failure`, the run's record is in the folder."""

    run: Run
    failure: str | None = None


def run_here(
    runs: Sequence[Run], folder: ResultsFolder, device: str, on_progress: Callable[[float], object]
) -> Iterator[Ended]:
    for run in runs:
        yield _make(run, folder, device, on_progress)


def run_in_processes(runs: Sequence[Run], folder: ResultsFolder, device: str, count: int) -> Iterator[Ended]:
    with processes(count) as pool:
        for future in as_completed([pool.submit(_make, run, folder, device) for run in runs]):
            yield future.result()


@contextmanager
def processes(count: int) -> Iterator[ProcessPoolExecutor]:
    """A pool whose processes end as soon as the block or this process does: their runs can be resumed."""
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    with ProcessPoolExecutor(count, context, _exit_when_closed, (theirs,)) as pool, theirs, ours:
        try:
            yield pool
        except BrokenProcessPool as error:
            raise TrainingError("a training process was killed (out of memory?)") from error


def one_thread() -> None:
    """A budget counts the CPU time of all threads, and a second thread does not double the steps."""
    import torch

    torch.set_num_threads(1)


def _exit_when_closed(pipe: Connection) -> None:
    def wait() -> None:
        pipe.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    Thread(target=wait, daemon=True).start()


def _make(run: Run, folder: ResultsFolder, device: str, on_progress: Callable[[float], object] | None = None) -> Ended:
    from wellworn.experiment.execution import execute

    one_thread()
    with folder.cache.entry("claim", run.name):  # Another command may be working in the same folder.
        try:
            if folder.record(run) is None:
                folder.save(*execute(run, folder.cache, device, on_progress))
        except TrainingError as error:
            return Ended(run, error.detail)
    return Ended(run)
