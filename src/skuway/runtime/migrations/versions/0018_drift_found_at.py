"""When each drift was found, so that a decision does not cover what came after it."""

import sqlalchemy as sa
from alembic import op

from skuway.runtime.tables import UtcTime

revision = "0018_drift_found_at"
down_revision = "0017_supplier_ranges"


def upgrade() -> None:
    op.add_column("drift_finding", sa.Column("found_at", UtcTime))
