"""The table of the settings with which each site's files are read."""

from alembic import op
from sqlalchemy import JSON, Column, ForeignKeyConstraint, PrimaryKeyConstraint, String

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "site_settings",
        Column("site", String(200)),
        Column("settings", JSON, nullable=False),
        PrimaryKeyConstraint("site", name="pk_site_settings"),
        ForeignKeyConstraint(["site"], ["sites.name"], name="fk_site_settings_site"),
    )
