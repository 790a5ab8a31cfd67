"""The places where files may lie: a folder of this host, or a store across the network."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from wellworn.errors import Fault, InputError, UnavailableError

_S3_PROTOCOLS = ("s3", "s3a")
_S3_TRIES = 2
_S3_CLIENT = {"connect_timeout": 3, "read_timeout": 10, "retries": {"total_max_attempts": 1}}
"""By default s3fs and botocore each try five times, and a server that is silent would be waited for six minutes."""


class Folder:
    """A folder of any fsspec filesystem. Paths are relative to it."""

    def __init__(self, filesystem: Any, root: str) -> None:
        self._filesystem = filesystem
        self._root = root.rstrip("/")
        self._is_local = getattr(filesystem, "local_file", False)

    def write(self, path: str, data: bytes) -> None:
        """The file appears whole or not at all."""
        target = f"{self._root}/{path}"
        partial = f"{target}.partial"
        with self._reaching():
            try:
                self._filesystem.makedirs(posixpath.dirname(target), exist_ok=True)
                with self._filesystem.open(partial, "wb") as file:
                    file.write(data)
                    if self._is_local:
                        file.flush()
                        os.fsync(file.fileno())
                self._filesystem.mv(partial, target)
            except OSError:
                with suppress(OSError):
                    self._filesystem.rm_file(partial)
                raise

    def read(self, path: str) -> bytes:
        with self._reaching():
            data: bytes = self._filesystem.cat_file(f"{self._root}/{path}")
        return data

    def names(self, path: str) -> list[str]:
        """The files directly under `path`, if it exists."""
        with self._reaching(), suppress(FileNotFoundError):
            listed = self._filesystem.ls(f"{self._root}/{path}", detail=False)
            return [posixpath.basename(file) for file in listed]
        return []

    def remove(self, path: str) -> None:
        with self._reaching(), suppress(FileNotFoundError):  # Another process was tidying too.
            self._filesystem.rm_file(f"{self._root}/{path}")

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        """Across a network, any failure but a missing file is an outage. Each driver has error types of its own."""
        try:
            yield
        except Exception as error:
            if self._is_local or isinstance(error, FileNotFoundError):
                raise
            message = f"the checkpoint store is unavailable: {error}"
            raise UnavailableError(message, code="storage_unavailable") from error


class Bucket(Folder):
    """A prefix in S3, where an object is written in one step. The bucket is the operator's to create."""

    def write(self, path: str, data: bytes) -> None:
        try:
            with self._reaching():
                self._filesystem.pipe_file(f"{self._root}/{path}", data)
        except FileNotFoundError:
            bucket, _, _ = self._root.partition("/")
            raise _bad_url(f"the bucket {bucket!r} does not exist") from None


def folder_at(url: str) -> Folder:
    """The folder or bucket at a URL or a path. It connects on first use."""
    import fsspec

    is_s3 = url.partition("://")[0] in _S3_PROTOCOLS
    options: dict[str, Any] = {"skip_instance_cache": True}
    if is_s3:
        operators_options = fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
        options["config_kwargs"] = _S3_CLIENT | operators_options
    try:
        filesystem, root = fsspec.core.url_to_fs(url, **options)
    except (ImportError, ValueError) as error:
        raise _bad_url(str(error)) from None
    filesystem.dircache.use_listings_cache = False  # Other processes write here, which a kept listing would hide.
    if is_s3:
        filesystem.retries = _S3_TRIES
        return Bucket(filesystem, root)
    return Folder(filesystem, root)


def _bad_url(message: str) -> InputError:
    return InputError(faults=[Fault("WELLWORN_CHECKPOINT_URL", message)])
