"""What the products grid stores."""

revision = "0004_grid"
down_revision = "0003_catalog"


def upgrade() -> None:
    pass
