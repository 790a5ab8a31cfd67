"""The demo's own service: a real `wellworn serve`, which leaves nothing behind."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wellworn.errors import UnavailableError

_SETTINGS = {
    "WELLWORN_TRAINING_NICE": "0",  # There is no traffic to give way to.
    "WELLWORN_SHUTDOWN_SECONDS": "1",
}

_SERVE = [sys.executable, "-P", "-c", "from wellworn.cli.main import main; main()", "serve"]


@contextmanager
def local_service(port: int = 0) -> Iterator[str]:
    """Yields its URL. It ignores the user's settings, so that it cannot touch their database or their models."""
    inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith("WELLWORN_")}
    with tempfile.TemporaryDirectory(prefix="wellworn-demo-") as folder:
        environment = inherited | _SETTINGS | {"WELLWORN_DATA_DIR": folder}
        log = Path(folder, "service.log")
        with log.open("wb") as output:
            process = subprocess.Popen([*_SERVE, f"--port={port}"], env=environment, stdout=output, stderr=output)
        try:
            yield _url(process, log)
        finally:
            process.terminate()
            process.wait()


def _url(process: subprocess.Popen[bytes], log: Path) -> str:
    """Waits for the address in the service's own log. An answer on the port could be another service's."""
    while process.poll() is None:
        listening = re.search(r"listening on (http://[\d.]+:\d+)\D", log.read_text(errors="replace"))
        if listening:
            return listening[1]
        time.sleep(0.1)
    raise UnavailableError(f"the demo's service did not start. {log.read_text(errors='replace').strip()}")
