"""Writing a file on this machine."""

import os
from pathlib import Path


def write(path: Path, data: bytes) -> None:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.partial")
    partial.write_bytes(data)
    partial.replace(path)
