"""The tables of solves that run as jobs."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, LargeBinary, MetaData, String, Table

revision = "0002"
down_revision = "0001"

_WORD = String(200)
_NAMES = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "ix": "ix_%(table_name)s_%(column_0_name)s",
}


def upgrade() -> None:
    schema = MetaData(naming_convention=_NAMES)
    Table(
        "solves",
        schema,
        Column("id", _WORD, primary_key=True),
        Column("request_id", _WORD),
        Column("created_at", DateTime, nullable=False),
        Column("keep_seconds", Integer, nullable=False),
        Column("state", _WORD, nullable=False, index=True),
        Column("token", Integer, nullable=False),
        Column("heartbeat_at", DateTime),
        Column("crashes", Integer, nullable=False),
        Column("finished_at", DateTime),
        Column("expires_at", DateTime, nullable=False, index=True),
        Column("summary", JSON),
        Column("is_counted", Boolean, nullable=False),
        Column("error", JSON),
    )
    Table(
        "solve_bodies",
        schema,
        Column("solve_id", ForeignKey("solves.id"), primary_key=True),
        Column("kind", _WORD, primary_key=True),
        Column("json", LargeBinary, nullable=False),
    )
    schema.create_all(op.get_bind(), checkfirst=False)
