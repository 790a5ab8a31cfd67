"""The threads on which work runs, so that the event loop stays free and no long solve delays a quick one."""

import asyncio
import contextvars
import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, TypeVar

from wellworn.cores import CORES
from wellworn.jobs.stored_solve import read_stored
from wellworn.problem.instance import Instance
from wellworn_service.execution.counts import Counts
from wellworn_service.execution.processes import call_in_process
from wellworn_service.http.problems import BusyError
from wellworn_service.settings import ServiceSettings

HUGE_BODY_BYTES = 4 * 2**20
"""Parsing JSON holds the GIL for up to 20 ms a MiB, so a larger body is read in another process."""

_FEWEST_QUICK_THREADS = 2

T = TypeVar("T")


class Lane:
    """Threads that refuse a call while the replica has `capacity` others of the lane, running or waiting."""

    def __init__(self, name: Literal["quick", "long"], threads: int, capacity: int, counts: Counts) -> None:
        self._name = name
        self._capacity = capacity
        self._counts = counts
        self._threads = ThreadPoolExecutor(threads, name)

    async def run(self, function: Callable[..., T], *args: Any) -> T:
        if self._counts.total(self._name) >= self._capacity:
            raise BusyError(f"the service already has {self._capacity} {self._name} solves in progress")
        self._counts.add(self._name, 1)
        try:
            context = contextvars.copy_context()  # It holds the request's id, for the log.
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._threads, lambda: context.run(function, *args))
        finally:
            self._counts.add(self._name, -1)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class Pool:
    """Quick work queues for a few threads. Long work never queues, because its time limit has started.

    The decoder and the search release the GIL, so threads use all cores.
    """

    def __init__(self, settings: ServiceSettings, counts: Counts) -> None:
        self.quick = Lane("quick", _quick_threads(settings), settings.max_quick_solves, counts)
        self.long = Lane("long", settings.max_long_solves, settings.max_long_solves, counts)
        self.stopping = threading.Event()
        """Set when the service shuts down, and its searches have to end."""

    async def run(self, function: Callable[..., T], *args: Any) -> T:
        """On a thread of the long lane."""
        return await self.long.run(function, *args)

    async def run_in_process(self, function: Callable[..., T], *args: Any) -> T:
        """In a process of its own. `function` must be at the top of a module. Its arguments and result are pickled."""
        return await self.run(call_in_process, function, *args)

    async def read(self, function: Callable[..., T], body: bytes, *args: Any) -> T:
        """`function(body, *args)`, in a process if the body is huge."""
        run = self.run_in_process if len(body) > HUGE_BODY_BYTES else self.run
        return await run(function, body, *args)

    def close(self) -> None:
        self.stopping.set()
        self.quick.close()
        self.long.close()


def read_stored_job(request: bytes) -> Instance:
    """For jobs that run inside the service, where a huge body must not hold up the requests."""
    return call_in_process(read_stored, request) if len(request) > HUGE_BODY_BYTES else read_stored(request)


def _quick_threads(settings: ServiceSettings) -> int:
    if settings.device.startswith("cuda"):
        # A GPU takes together the requests that find no core free, so they must all get as far as the decoder.
        return settings.max_quick_solves
    return max(_FEWEST_QUICK_THREADS, math.ceil(CORES / settings.server_processes))
