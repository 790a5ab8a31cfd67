"""One call in a process of its own, for work that would hold the GIL for long or take much memory."""

import multiprocessing
import multiprocessing.forkserver
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from wellworn import logs
from wellworn.errors import UnavailableError, WellwornError

FORK_SERVER = multiprocessing.get_context("forkserver")
"""Its processes are forked from one that has no threads, which makes forking safe, and all imports done."""

T = TypeVar("T")

_Delegate = Callable[[Callable[..., Any], tuple[Any, ...]], Any]
_delegate: _Delegate | None = None


def launch_fork_server() -> None:
    """Returns at once, so that its imports and the service's own run side by side."""
    multiprocessing.set_forkserver_preload(["wellworn_service.execution.preload"])
    multiprocessing.forkserver.ensure_running()


def delegate_calls(delegate: _Delegate) -> None:
    """For a process that was itself forked, and so cannot reach the fork server.

    From now on `call_in_process` hands its function and its arguments to `delegate`.
    """
    global _delegate
    _delegate = delegate


def call_in_process(function: Callable[..., T], *args: Any) -> T:
    """Blocks until a module's function returns or raises.

    Each call has a pool of its own, so that its memory goes back to the system, and its death costs no other call.
    """
    if _delegate is not None:
        result: T = _delegate(function, args)
        return result
    with ProcessPoolExecutor(1, FORK_SERVER, initializer=_prepare_process) as pool:
        try:
            future = pool.submit(_call, function, args, logs.request_id.get())
            return future.result()
        except BrokenProcessPool:
            message = "the process that read the request died, perhaps for lack of memory"
            raise UnavailableError(message, code="solver_died") from None


def _exit_with_parent() -> None:
    """Ends this process as soon as the one that started it has gone, even by `kill -9`."""

    def wait_and_exit() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=wait_and_exit, name="parent", daemon=True).start()


def _prepare_process() -> None:
    for stop_signal in signal.SIGINT, signal.SIGTERM:  # A terminal signals the whole group, but the service decides.
        signal.signal(stop_signal, signal.SIG_IGN)
    logs.configure()
    _exit_with_parent()


def _call(function: Callable[..., T], args: tuple[Any, ...], request_id: str | None) -> T:
    """An unexpected error is logged here, where its frames are known."""
    from wellworn_service.http.problems import as_known

    logs.request_id.set(request_id)
    try:
        return function(*args)
    except WellwornError:
        raise
    except Exception as error:
        raise as_known(error) from None
