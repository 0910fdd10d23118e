"""A pipeline, its steps and its files. All are deleted with its job."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    false,
)

from skuway.runtime.tables import RowId, UtcTime, metadata

pipelines = Table(
    "pipeline",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("job_id", RowId, ForeignKey("job.id", ondelete="CASCADE"), nullable=False, unique=True),
    Column("name", String, nullable=False),
    # The bulk request that it imports, if any.
    Column("bulk_uuid", String),
    # The rest of its state is that of its job.
    Column("paused", Boolean, nullable=False, server_default=false()),
    Column("created_at", UtcTime, nullable=False),
    Column("not_before", UtcTime, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
    Index("pipeline_by_tenant", "tenant", "id"),
    sqlite_autoincrement=True,
)

steps = Table(
    "pipeline_step",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("pipeline_id", RowId, ForeignKey("pipeline.id", ondelete="CASCADE"), nullable=False),
    Column("name", String, nullable=False),
    Column("state", String, nullable=False),
    Column("attempts", Integer, nullable=False, server_default="0"),
    # Failed attempts since the pipeline was made or retried. A pause or a dead worker is none.
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("next_attempt_at", UtcTime),
    Column("started_at", UtcTime),
    Column("ended_at", UtcTime),
    Column("log", Text, nullable=False, server_default=""),
    Index("pipeline_step_by_pipeline", "pipeline_id", "id"),
    sqlite_autoincrement=True,
)

uploads = Table(
    "upload",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    # Empty while the file waits for someone to start its pipeline.
    Column("pipeline_id", RowId, ForeignKey("pipeline.id", ondelete="CASCADE")),
    Column("pipeline_name", String, nullable=False),
    Column("step", String, nullable=False),
    Column("name", Text, nullable=False),
    Column("mode", String, nullable=False),
    Column("digest", String, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("actor", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    # A dropped file's own time, kept until it has been removed from the drop folder.
    Column("dropped_at", UtcTime),
    Index("upload_by_pipeline", "tenant", "pipeline_id"),
    sqlite_autoincrement=True,
)

loaded_rows = Table(
    "loaded_rows",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("job_id", RowId, ForeignKey("job.id", ondelete="CASCADE"), nullable=False),
    Column("stage", String, nullable=False),
    # A batch of [file, row, result], as JSON.
    Column("rows", Text, nullable=False),
    Index("loaded_rows_by_job", "job_id", "id"),
)
