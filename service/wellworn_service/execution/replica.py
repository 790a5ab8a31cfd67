"""A replica of several server processes, which take connections from one socket.

Reading, checking and writing hold the GIL, so one process cannot fill a large host. The first process also has what a
replica has only once, and the further ones call it there: the drift watcher, the runners, and the fork server.
"""

import logging
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.managers import BaseManager
from typing import Any, cast

from wellworn import logs
from wellworn.policies import gpu
from wellworn.store.store import Store
from wellworn_service.context import Service
from wellworn_service.drift.remote_watcher import RemoteWatcher
from wellworn_service.drift.sampling import Sample
from wellworn_service.drift.watcher import Watcher
from wellworn_service.execution import processes
from wellworn_service.execution.counts import Counts
from wellworn_service.server import exit_on_stop_signals, serve
from wellworn_service.settings import ServiceSettings

_RESTART_SECONDS = 1
_SECONDS_TO_EXIT = 3

logger = logging.getLogger(__name__)


def serve_replica(settings: ServiceSettings, store: Store, wake: Callable[[], None], listener: socket.socket) -> None:
    """Returns or exits when all its processes have stopped."""
    service = Service(settings, store, wake, Counts.for_processes(settings.server_processes))
    host, port, *_ = listener.getsockname()
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    logger.info("listening on http://%s", address, extra={"fields": {"processes": settings.server_processes}})
    further = _start_further_processes(service, listener) if settings.server_processes > 1 else []

    def stop_further_processes() -> None:
        deadline = time.monotonic() + settings.shutdown_seconds + _SECONDS_TO_EXIT
        for process in further:
            process.stop()
        for process in further:
            process.wait(deadline - time.monotonic())

    try:
        serve(service, listener, on_shutdown=stop_further_processes)
    finally:
        for child in multiprocessing.active_children():  # Their callers have been answered.
            child.kill()


class FirstProcess:
    """What the further processes ask of the first, besides the watcher's own methods."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def wake(self) -> None:
        self._service.wake()

    def offer(self, samples: list[Sample]) -> None:
        for sample in samples:
            self._service.watcher.offer(sample)

    def call_in_process(self, pickled_call: bytes, request_id: str | None) -> bytes:
        """Only this process can reach the fork server. It passes the call and its result on unread."""
        logs.request_id.set(request_id)
        return processes.call_in_process(_call_pickled, pickled_call)


class _Manager(BaseManager):
    """Serves the first process's objects on a socket that only this user, with this replica's key, can use."""

    first_process: Callable[[], FirstProcess]
    watcher: Callable[[], Watcher]


class _FurtherProcess:
    """The first process's handle on another, which it starts again if it dies.

    A pipe joins the two. A message on it asks the further process to stop, and each sees the other's death as its end.
    """

    def __init__(
        self, settings: ServiceSettings, counts: Counts, listener: socket.socket, manager_address: Any
    ) -> None:
        self._counts = counts
        self._listener = listener.dup()  # The server closes its own when it stops.
        self._settings = settings
        self._manager_address = manager_address
        self._pipe: Connection | None = None
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._keep_running, name="further-process", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        with self._lock, suppress(OSError):
            self._stopping.set()
            self._listener.close()
            if self._pipe:
                self._pipe.send_bytes(b"stop")

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _keep_running(self) -> None:
        while pipe := self._start():
            with pipe:
                pipe.poll(None)  # Nothing is ever sent this way, so it returns when the process has gone.
            self._counts.clear("quick", "long", "body_bytes", "unsent_samples", "pid")
            if not self._stopping.wait(_RESTART_SECONDS):
                logger.error("server process %d has died, and is started again", self._counts.row + 1)

    def _start(self) -> Connection | None:
        with self._lock:
            if self._stopping.is_set():
                return None
            self._pipe, other_end = multiprocessing.Pipe()
            with other_end:
                arguments = (self._settings, self._counts, self._listener, self._manager_address, other_end)
                processes.FORK_SERVER.Process(target=_serve_further, args=arguments).start()
            return self._pipe


def _start_further_processes(service: Service, listener: socket.socket) -> list[_FurtherProcess]:
    _Manager.register("first_process", lambda: FirstProcess(service))
    _Manager.register("watcher", lambda: service.watcher)
    server = _Manager().get_server()
    threading.Thread(target=server.serve_forever, name="manager", daemon=True).start()
    rows = range(1, service.settings.server_processes)
    return [_FurtherProcess(service.settings, service.counts.of_process(row), listener, server.address) for row in rows]


def _serve_further(
    settings: ServiceSettings, counts: Counts, listener: socket.socket, manager_address: Any, pipe: Connection
) -> None:
    logs.configure()
    exit_on_stop_signals()
    threading.Thread(target=_obey_first_process, args=(pipe,), name="first-process", daemon=True).start()
    _Manager.register("first_process")
    _Manager.register("watcher")
    manager = _Manager(manager_address)
    manager.connect()
    first = manager.first_process()

    def call_through_first(function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        pickled_call = pickle.dumps((function, args))
        pickled_result = first.call_in_process(pickled_call, logs.request_id.get())
        return pickle.loads(pickled_result)

    processes.delegate_calls(call_through_first)
    watcher = RemoteWatcher(manager.watcher(), first.offer, counts)
    gpu.warm_up(settings.device)
    with Store(settings) as store:
        service = Service(settings, store, first.wake, counts, cast(Watcher, watcher))
        serve(service, listener)


def _obey_first_process(pipe: Connection) -> None:
    """A message stops this process gently. The end of the pipe means that the first has died, and ends it at once."""
    with suppress(EOFError, OSError):
        while pipe.recv_bytes():
            os.kill(os.getpid(), signal.SIGTERM)
    os._exit(1)


def _call_pickled(pickled_call: bytes) -> bytes:
    function, args = pickle.loads(pickled_call)
    return pickle.dumps(function(*args))
