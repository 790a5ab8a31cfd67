"""Brings a database to the schema of this release."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import inspect, text
from sqlalchemy.orm import Session

from wellworn.errors import ConflictError, CorruptError, UnavailableError
from wellworn.store.database import Database, is_postgres

log = logging.getLogger(__name__)

REVISION = "0006"
"""The newest migration. Knowing it saves importing Alembic at each start."""

_POSTGRES_LOCK = text("SELECT pg_advisory_xact_lock(hashtext('wellworn migrate'))")


def migrate(database: Database) -> None:
    """Runs the missing migrations in one transaction. Of processes that start together, the others wait for it."""
    with database.read() as session:
        if _revision(session) == REVISION:
            return
    with database.read() as session:
        session.execute(_POSTGRES_LOCK if is_postgres(session) else text("BEGIN IMMEDIATE"))
        _upgrade(session)


def check_revision(database: Database) -> None:
    """For a caller that must not migrate the database."""
    with database.read() as session:
        found = _revision(session)
    if found != REVISION:
        message = f"the database has schema {found or 'none'}, and this release has {REVISION}"
        raise ConflictError(f"{message}: check the settings, and use the release that serves it")


def _revision(session: Session) -> str | None:
    if not inspect(session.connection()).has_table("alembic_version"):
        return None
    revision: str | None = session.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _upgrade(session: Session) -> None:
    import wellworn_migrations

    found = _revision(session)
    if found is not None and found not in wellworn_migrations.revisions():
        raise CorruptError(
            f"the database has schema {found}, from a newer release than this one (schema {REVISION}): "
            "upgrade Wellworn, or restore a backup from before the upgrade",
            code="newer_database",
        )
    if found not in (None, REVISION) and not is_postgres(session):
        _copy_sqlite_file(session, f"schema-{found}")
    wellworn_migrations.upgrade(session.connection())


def _copy_sqlite_file(session: Session, suffix: str) -> None:
    """The way back from an upgrade. The caller has kept other writers out, and has written nothing yet."""
    file = Path(str(session.get_bind().engine.url.database))
    copy = file.with_name(f"{file.name}.{suffix}")
    try:
        copy.touch(mode=0o600)
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except (OSError, sqlite3.Error) as error:
        raise UnavailableError(f"the database cannot be copied to {copy} before its migration: {error}") from error
    log.warning("the database is migrated; %s is a copy from before, to delete once you keep this release", copy)
