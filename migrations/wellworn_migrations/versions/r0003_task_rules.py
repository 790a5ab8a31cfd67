"""A task's solve options, and whether its days were stored with their rules. Those from before were not."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, false

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("tasks", Column("options", JSON))
    op.add_column("tasks", Column("knows_rules", Boolean, nullable=False, server_default=false()))
