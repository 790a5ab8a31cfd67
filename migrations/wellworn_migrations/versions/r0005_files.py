"""The table of the files that a database has written."""

from alembic import op
from sqlalchemy import Column, PrimaryKeyConstraint, String

revision = "0005"
down_revision = "0004"

# Earlier releases did not note who wrote a file. Only a database that has its files beside it can be sure that it did.
_EARLIER_FILES = """
INSERT INTO files (name, writer)
SELECT name, 'data folder' FROM (
    SELECT model_file AS name FROM versions
    UNION SELECT buffer_file FROM versions
    UNION SELECT state_file FROM versions
    UNION SELECT evaluation_file FROM tasks
    UNION SELECT checkpoint_file FROM tasks
    UNION SELECT offered_file FROM tasks
) AS named
WHERE name IS NOT NULL
"""


def upgrade() -> None:
    op.create_table(
        "files",
        Column("name", String(200)),
        Column("writer", String(200), nullable=False),
        PrimaryKeyConstraint("name", name="pk_files"),
    )
    op.execute(_EARLIER_FILES)
