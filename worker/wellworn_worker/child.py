"""The process in which an update runs, so that its memory, its crashes and torch stay out of the parent.

The parent writes one line of JSON to the child's standard input and holds the pipe open. When the pipe
closes, be it by a shutdown or by `kill -9`, the child gives its task back and exits.
"""

import gc
import logging
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from threading import Event, Thread

from pydantic_core import from_json, to_json

from wellworn import logs
from wellworn.errors import UnavailableError
from wellworn.store.leases import Lease
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store
from wellworn.updates.update import run_update

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_POLL_SECONDS = 0.1
_SECONDS_TO_EXIT = 10


def run_in_child(settings: StoreSettings, lease: Lease, stopped: Event) -> str | None:
    """Waits for the update's end, or for `stopped`. Returns what went wrong if the child did not exit by itself."""
    order = {
        "settings": settings.model_dump(mode="json", include=set(StoreSettings.model_fields)),
        "lease": asdict(lease),
        "log_level": logging.getLogger("wellworn").getEffectiveLevel(),
    }
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "wellworn_worker.child"],
        stdin=subprocess.PIPE,
        bufsize=0,
        env=os.environ | _ONE_THREAD,
        process_group=0,  # Ctrl-C is the parent's to handle.
    )
    assert child.stdin is not None
    with child.stdin as pipe, suppress(BrokenPipeError, ProcessLookupError):  # It died at once.
        os.setpriority(os.PRIO_PROCESS, child.pid, os.getpriority(os.PRIO_PROCESS, 0) + settings.training_nice)
        pipe.write(to_json(order) + b"\n")
        while child.poll() is None and not stopped.is_set():
            stopped.wait(_POLL_SECONDS)
    with suppress(subprocess.TimeoutExpired):
        child.wait(_SECONDS_TO_EXIT)
    child.kill()
    status = child.wait()
    if status < 0:
        return f"the training process was killed by signal {-status} (out of memory?)"
    return f"the training process exited with status {status}" if status else None


def _main() -> None:
    gc.set_threshold(50_000)  # At the usual 700, collecting takes a fifth of the time of importing torch.
    order = from_json(sys.stdin.readline())
    logs.configure(order["log_level"])
    store = Store(StoreSettings(**order["settings"]))
    lease = Lease(**order["lease"])
    Thread(target=_exit_with_parent, args=(store, lease), daemon=True).start()
    with suppress(UnavailableError):
        run_update(store, lease)
    gc.freeze()  # The next task waits for this process to end, which the last collections would delay.


def _exit_with_parent(store: Store, lease: Lease) -> None:
    os.read(sys.stdin.fileno(), 1)  # It returns when the pipe closes.
    try:
        store.leases.release(lease)
    finally:
        os._exit(0)


if __name__ == "__main__":
    _main()
