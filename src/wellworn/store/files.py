"""Weights, buffers, evaluation sets and training state, in a folder or an object store."""

import hashlib
import uuid
from collections.abc import Iterable
from functools import cached_property

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wellworn.errors import CorruptError, WellwornError
from wellworn.store.database import Database
from wellworn.store.filesystems import Folder, folder_at
from wellworn.store.settings import StoreSettings
from wellworn.store.tables import FileRow


class WriteError(WellwornError):
    status, title, code = 503, "Storage cannot be written", "storage_unwritable"


def new_generation() -> str:
    """A generation names the files that are written together, such as a version's model and its buffer."""
    return uuid.uuid4().hex


def generation_of(name: str) -> str:
    return name.partition(".")[0]


class Files:
    """Files that never change, named `<generation>.<kind>.<SHA-256>`. One counts only once a row names it.

    A copy of the database names the same files, and a restored backup lacks the newer ones. So each file is noted
    with the database that wrote it, and no other removes it. While the store is away, calls raise `UnavailableError`.
    """

    def __init__(self, settings: StoreSettings, database: Database) -> None:
        self._settings = settings
        self._database = database

    @cached_property
    def _folder(self) -> Folder:
        return folder_at(self._settings.checkpoint_url or str(self._settings.checkpoint_folder), self._database.id)

    @cached_property
    def _writer(self) -> str:
        """A data folder that holds both the database and the files is copied and moved as a whole."""
        settings = self._settings
        is_shared = settings.database_url or settings.checkpoint_url or settings.checkpoint_folder.is_symlink()
        return self._database.fingerprint if is_shared else "data folder"

    @property
    def is_local(self) -> bool:
        return self._folder.is_local

    def make_folder(self) -> None:
        """Only for a new store. Later, a missing folder is one that is not mounted."""
        self._folder.make()

    def ping(self) -> None:
        self._folder.ping()

    def write(self, generation: str, kind: str, data: bytes) -> str:
        """The name of the new file, which appears whole or not at all."""
        name = f"{generation}.{kind}.{hashlib.sha256(data).hexdigest()}"
        self.own([name])  # Before, in case this process dies; and after, in case a sweep has come between.
        try:
            self._folder.write(name, data)
        except OSError as error:
            raise WriteError(f"the {kind} file could not be written: {error.strerror}") from error
        self.own([name])
        return name

    def read(self, name: str) -> bytes:
        _, kind, checksum = name.split(".")
        data = self._folder.read(name)
        if data is None:
            raise CorruptError(f"the {kind} file {name} is missing from the checkpoint store")
        if hashlib.sha256(data).hexdigest() != checksum:
            raise CorruptError(f"the {kind} file {name} is cut short or damaged: its checksum does not match")
        return data

    def names(self) -> list[str]:
        return self._folder.names()

    def own(self, names: Iterable[str]) -> None:
        """Notes these files as this database's, to be removed once no row names them."""
        with self._database.write() as session:
            for name in names:
                session.merge(FileRow(name=name, writer=self._writer))

    def noted(self, session: Session) -> dict[str, bool]:
        """For each file that this database knows of, whether it wrote that itself."""
        return {file.name: file.writer == self._writer for file in session.scalars(select(FileRow))}

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            self._folder.remove(name)
            with self._database.write() as session:
                session.execute(delete(FileRow).filter_by(name=name))
