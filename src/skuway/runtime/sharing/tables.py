"""Tables for change scans, the importer's writes, stock attempts, restores and arrivals."""

from sqlalchemy import Boolean, Column, Index, Integer, String, Table, Text

from skuway.runtime.tables import RowId, UtcTime, metadata

# The position of each half's scan for changed products.
looks = Table(
    "shop_look",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("side", String, primary_key=True),
    Column("look", Text, nullable=False),
)

# What the importer wrote, until the product has been read for the hub.
own_writes = Table(
    "own_write",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("sku_key", String, nullable=False),
    Column("written", Text, nullable=False),
    Index("own_write_by_sku", "tenant", "sku_key"),
    sqlite_autoincrement=True,
)

count_tries = Table(
    "count_try",
    metadata,
    Column("tenant", String, primary_key=True),
    # A job's id, or the receiver's name.
    Column("load", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    # Which of the load's changes to this SKU: the hub's version, or a place in a file.
    Column("change", String, primary_key=True),
    Column("run", String, nullable=False),
    Column("first_try", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
)

# The latest restore from a backup.
restores = Table(
    "restore_point",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("backup_at", UtcTime, nullable=False),
    Column("restored_at", UtcTime, nullable=False),
    Column("first_version", Integer, nullable=False),
    Column("is_shop_surveyed", Boolean, nullable=False),
    Column("is_hub_caught_up", Boolean, nullable=False),
)

changed_since_backup = Table(
    "restore_changed_product",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
)

# For each product that the hub published after the backup, when its last such change arrived.
forgotten_changes = Table(
    "restore_forgotten_change",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("arrived_at", UtcTime, nullable=False),
)

# The values of those changes. Some reach the shop only after the restore.
forgotten_writes = Table(
    "restore_forgotten_write",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("written", Text, nullable=False),
)

# In a backup, when it was taken.
backup_moments = Table("backup_moment", metadata, Column("at", UtcTime, primary_key=True))

# The files in each `pending` that have been seen and not yet taken.
arrivals = Table(
    "file_arrival",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("folder", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("at", UtcTime, nullable=False),
)
