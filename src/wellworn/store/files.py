"""Weights, buffers, evaluation sets and training state, in a folder or an object store."""

import hashlib
import uuid
from collections.abc import Iterable
from functools import cached_property

from wellworn.errors import CorruptError, WellwornError
from wellworn.store.database import Database
from wellworn.store.filesystems import Folder, folder_at
from wellworn.store.settings import StoreSettings


class WriteError(WellwornError):
    status, title, code = 503, "Storage cannot be written", "storage_unwritable"


def new_generation() -> str:
    """A generation names the files that are written together, such as a version's model and its buffer."""
    return uuid.uuid4().hex


def generation_of(name: str) -> str:
    return name.partition(".")[0]


class Files:
    """Files that never change, named `<generation>.<kind>.<SHA-256>`. One counts only once a row names it.

    While a store across the network is away, every call raises `UnavailableError`.
    """

    def __init__(self, settings: StoreSettings, database: Database) -> None:
        self._url = settings.checkpoint_url or str(settings.data_dir / "checkpoints")
        self._database = database

    @cached_property
    def _folder(self) -> Folder:
        return folder_at(self._url)

    def write(self, generation: str, kind: str, data: bytes) -> str:
        """The name of the new file, which appears whole or not at all."""
        name = f"{generation}.{kind}.{hashlib.sha256(data).hexdigest()}"
        try:
            self._folder.write(self._path(name), data)
        except OSError as error:
            raise WriteError(f"the {kind} file could not be written: {error.strerror or error}") from error
        return name

    def read(self, name: str) -> bytes:
        _, kind, checksum = name.split(".")
        try:
            data = self._folder.read(self._path(name))
        except FileNotFoundError as error:
            hint = "every service and worker must see the same checkpoint folder"
            raise CorruptError(f"the {kind} file {name} is missing: {hint}") from error
        except OSError as error:
            raise CorruptError(f"the {kind} file {name} could not be read: {error.strerror or error}") from error
        if hashlib.sha256(data).hexdigest() != checksum:
            raise CorruptError(f"the {kind} file {name} is cut short or damaged: its checksum does not match")
        return data

    def names(self) -> list[str]:
        try:
            return self._folder.names(self._database.id)
        except OSError as error:
            raise CorruptError(f"the checkpoint folder could not be listed: {error.strerror or error}") from error

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            try:
                self._folder.remove(self._path(name))
            except OSError as error:
                raise WriteError(f"the file {name} could not be removed: {error.strerror or error}") from error

    def _path(self, name: str) -> str:
        return f"{self._database.id}/{name}"
