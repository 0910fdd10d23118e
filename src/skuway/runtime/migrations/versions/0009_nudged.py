"""An index of the waiting changes that are to be looked at again."""

import sqlalchemy as sa
from alembic import op

revision = "0009_nudged"
down_revision = "0008_notify_undo"


def upgrade() -> None:
    nudged = sa.text("nudges > 0")
    op.create_index(
        "catalog_waiting_nudged",
        "catalog_waiting",
        ["tenant", "id"],
        sqlite_where=nudged,
        postgresql_where=nudged,
    )
    op.drop_index("catalog_waiting_in_order", "catalog_waiting")
