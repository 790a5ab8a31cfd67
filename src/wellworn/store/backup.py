"""A backup is a data folder in one tar file: the database as of one moment, and every file that it names."""

import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from sqlalchemy import insert, select
from sqlalchemy.orm import Session
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from wellworn.errors import ConflictError, CorruptError, InputError
from wellworn.store.cleanup import named_files
from wellworn.store.schema import check_revision, migrate
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store
from wellworn.store.tables import FileRow, SqlRow, StoreRow
from wellworn.store.versions import live_versions

_ROWS_AT_ONCE = 20
"""Few, because a row may hold a day of many megabytes."""


@retry(retry=retry_if_exception_type(CorruptError), stop=stop_after_attempt(5), reraise=True)
def back_up(store: Store, output: IO[bytes]) -> None:
    """Services and workers may go on. If they remove a file before it is copied, the copy begins again."""
    check_revision(store.database)
    with TemporaryDirectory() as folder:
        with _store_in(Path(folder)) as backup:
            migrate(backup.database)
            _copy(store, backup)
        with tarfile.open(fileobj=output, mode="w|") as archive:
            archive.add(folder, arcname=".")


def restore(source: IO[bytes], store: Store) -> None:
    """Fills a new database. Its files go under its own id, so they touch none that are in the checkpoint store."""
    with TemporaryDirectory() as folder, _store_in(Path(folder)) as backup:
        try:
            with tarfile.open(fileobj=source, mode="r|*") as archive:
                archive.extractall(folder, filter="data")
        except tarfile.TarError as error:
            raise InputError(f"this is no whole backup: {error}") from error
        if not backup.settings.sqlite_file.is_file():
            raise InputError(f"this is no backup: it has no {backup.settings.sqlite_file.name}")
        migrate(backup.database)
        store.migrate()
        _copy(backup, store)


def _store_in(folder: Path) -> Store:
    return Store(StoreSettings(data_dir=folder, database_url=None, checkpoint_url=None, redis_url=None))


def _copy(source: Store, target: Store) -> None:
    """In one transaction of the target, which so gets all of it or nothing."""
    with target.database.write() as session:
        if live_versions(session):
            raise ConflictError("this database is in use: restore into a new database, or a new data folder")
        target.files.make_folder()
        with source.database.snapshot() as snapshot:
            _copy_rows(snapshot, session)
        for name in named_files(session):
            generation, kind, _ = name.split(".")
            target.files.write(generation, kind, source.files.read(name))


def _copy_rows(source: Session, target: Session) -> None:
    for table in SqlRow.metadata.sorted_tables:
        if table.name in (StoreRow.__tablename__, FileRow.__tablename__):  # The target has its own.
            continue
        in_order = select(table).order_by(*table.primary_key)  # A version's parent comes before it.
        for rows in source.execute(in_order.execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
            target.execute(insert(table), [dict(row) for row in rows])
