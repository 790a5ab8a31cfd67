"""Brings a database to the schema of this release."""

from sqlalchemy import inspect, text
from sqlalchemy.orm import Session

from wellworn.errors import CorruptError
from wellworn.store.database import Database, is_postgres

REVISION = "0003"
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
    wellworn_migrations.upgrade(session.connection())
