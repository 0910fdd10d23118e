"""The scan `report-shop` does the work of `publish-structure`, whose last error would never go."""

from alembic import op

revision = "0022_removed_scan"
down_revision = "0021_urgent_changes"


def upgrade() -> None:
    op.execute("DELETE FROM scan WHERE name = 'publish-structure'")
