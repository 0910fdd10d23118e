"""Column mappings for suppliers' spreadsheets."""

revision = "0007_suppliers"
down_revision = "0006_drift"


def upgrade() -> None:
    pass
