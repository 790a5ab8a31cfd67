"""The places where files may lie: a folder of this host, or a store across the network."""

import errno
import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from wellworn.errors import Fault, InputError, UnavailableError

_S3_PROTOCOLS = ("s3", "s3a")
_S3_TRIES = 2
_S3_CLIENT = {"connect_timeout": 3, "read_timeout": 10, "retries": {"total_max_attempts": 1}}
"""By default s3fs and botocore each try five times, and a server that is silent would be waited for six minutes."""
_S3_CHECKSUMS = ("request_checksum_calculation", "response_checksum_validation")
"""By default botocore sends checksum headers that only some stores take. Each read checks the file's own checksum."""

_PARTIAL = ".partial"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Folder:
    """A store's folder on any fsspec filesystem. A full disk is an `OSError`, and any other failure an outage."""

    def __init__(self, filesystem: Any, root: str) -> None:
        self._filesystem = filesystem
        self._root = root
        self.is_local: bool = getattr(filesystem, "local_file", False)

    def make(self) -> None:
        with _reaching():
            self._filesystem.makedirs(self._root, exist_ok=True)

    def write(self, name: str, data: bytes) -> None:
        """The file appears whole or not at all."""
        target = f"{self._root}/{name}"
        with _reaching(permanent=_NO_ROOM):
            try:
                with self._filesystem.open(target + _PARTIAL, "wb") as file:
                    file.write(data)
                    if self.is_local:
                        file.flush()
                        os.fsync(file.fileno())
                self._filesystem.mv(target + _PARTIAL, target)
            except OSError:
                with suppress(OSError):
                    self._filesystem.rm_file(target + _PARTIAL)
                raise

    def ping(self) -> None:
        if not self.names():
            raise _outage(f"{self._root} is missing or empty; every service and worker must see the same folder")

    def read(self, name: str) -> bytes | None:
        """None if this file is missing. If all are, the folder is not mounted, or is not the right one."""
        with _reaching(), suppress(FileNotFoundError):
            data: bytes = self._filesystem.cat_file(f"{self._root}/{name}")
            return data
        self.ping()
        return None

    def names(self) -> list[str]:
        with _reaching(), suppress(FileNotFoundError):
            return [posixpath.basename(file) for file in self._filesystem.ls(self._root, detail=False)]
        return []

    def remove(self, name: str) -> None:
        """With what a failed write has left of it. In a folder that is away, nothing counts as removed."""
        with _reaching():
            self._filesystem.info(self._root)
            for file in name, name + _PARTIAL:
                with suppress(FileNotFoundError):
                    self._filesystem.rm_file(f"{self._root}/{file}")


class Bucket(Folder):
    """A prefix in S3, where an object is written in one step. The bucket is the operator's to create."""

    def make(self) -> None:
        pass

    def write(self, name: str, data: bytes) -> None:
        with _reaching(), suppress(FileNotFoundError):
            self._filesystem.pipe_file(f"{self._root}/{name}", data)
            return
        bucket, _, _ = self._root.partition("/")
        raise _bad_url(f"the bucket {bucket!r} does not exist")


def folder_at(url: str, name: str) -> Folder:
    """The folder of this name, under a URL or a path. It connects on first use."""
    import fsspec

    is_s3 = url.partition("://")[0] in _S3_PROTOCOLS
    options: dict[str, Any] = {"skip_instance_cache": True}
    if is_s3:
        operators_options = fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
        checksums = {option: os.environ.get(f"AWS_{option.upper()}", "when_required") for option in _S3_CHECKSUMS}
        options["config_kwargs"] = _S3_CLIENT | checksums | operators_options
    try:
        filesystem, root = fsspec.core.url_to_fs(url, **options)
    except (ImportError, ValueError) as error:
        raise _bad_url(str(error)) from None
    filesystem.dircache.use_listings_cache = False  # Other processes write here, which a kept listing would hide.
    root = posixpath.join(root, name)
    if is_s3:
        filesystem.retries = _S3_TRIES
        return Bucket(filesystem, root)
    return Folder(filesystem, root)


@contextmanager
def _reaching(permanent: Collection[int] = ()) -> Iterator[None]:
    """Each driver has error types of its own, and a folder of this host may be mounted from another."""
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.errno in permanent:
            raise
        raise _outage(str(error)) from error


def _outage(cause: str) -> UnavailableError:
    return UnavailableError(f"the checkpoint store is unavailable: {cause}", code="storage_unavailable")


def _bad_url(message: str) -> InputError:
    return InputError(faults=[Fault("WELLWORN_CHECKPOINT_URL", message)])
