"""Work that runs share, kept on disk under a digest of all that it depends on."""

import fcntl
import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wellworn.files import write


def digest(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


class Cache:
    """Several processes may use one folder. Deleting it loses time, and no result."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def entry(self, kind: str, *key: object) -> Iterator[Path]:
        """The place of an entry, which no other process gets meanwhile."""
        path = self._folder / f"{kind}-{digest(*key)}"
        self._folder.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield path

    def fetch(self, kind: str, *key: object, make: Callable[[], bytes]) -> bytes:
        with self.entry(kind, *key) as path:
            if not path.exists():
                write(path, make())
            return path.read_bytes()
