"""The tables of sites and their driven days, and a task's site."""

from alembic import op
from sqlalchemy import JSON, Column, Date, DateTime, ForeignKey, Index, Integer, LargeBinary, MetaData, String, Table

revision = "0004"
down_revision = "0003"

_WORD = String(200)
_NAMES = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "ix": "ix_%(table_name)s_%(column_0_name)s",
}


def upgrade() -> None:
    schema = MetaData(naming_convention=_NAMES)
    Table(
        "sites",
        schema,
        Column("name", _WORD, primary_key=True),
        Column("revision", _WORD, nullable=False),
        Column("erasures", _WORD, nullable=False),
        Column("reviewed", _WORD),
        Column("review", JSON),
    )
    Table(
        "driven_days",
        schema,
        Column("site", ForeignKey("sites.name"), primary_key=True),
        Column("id", _WORD, primary_key=True),
        Column("date", Date, nullable=False),
        Column("recorded_at", DateTime, nullable=False),
        Column("stops", Integer, nullable=False),
        Column("routes", Integer, nullable=False),
        Column("nearness", JSON),
        Index("ix_driven_days_in_order", "site", "date", "recorded_at", "id"),
    )
    Table(
        "driven_bodies",
        schema,
        Column("site", ForeignKey("sites.name"), primary_key=True),
        Column("day_id", _WORD, primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
    Table(
        "site_plans",
        schema,
        Column("site", ForeignKey("sites.name"), primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("date", Date),
        Column("outline", LargeBinary, nullable=False),
    )
    schema.create_all(op.get_bind(), checkfirst=False)
    op.add_column("tasks", Column("site", _WORD))
