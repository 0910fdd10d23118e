"""The tables of jobs, scans and workers."""

from enum import StrEnum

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
    text,
)

from skuway.runtime.tables import RowId, StoredMessage, UtcTime, metadata


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    HELD = "held"
    FINISHED = "finished"
    FAILED = "failed"
    CANCELLED = "cancelled"


_RUNNING = text("state = 'running'")
_OPEN = text("ended_at IS NULL")

jobs = Table(
    "job",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("lane", String, nullable=False),
    Column("key", String),
    Column("title", StoredMessage, nullable=False),
    Column("actor", Text, nullable=False),
    Column("payload", Text, nullable=False),
    Column("state", String, nullable=False),
    Column("reason", StoredMessage),
    # The state, failed or cancelled, that the job takes once it has stopped and cleaned up.
    Column("ending", String),
    Column("ending_reason", StoredMessage),
    Column("cleans_up", Boolean, nullable=False),
    # Later jobs of its lane pass it until it is due.
    Column("aside", Boolean, nullable=False, server_default=false()),
    # It passes the jobs of its lane that are not urgent.
    Column("is_urgent", Boolean, nullable=False, server_default=false()),
    Column("approved_by", Text),
    Column("worker", String),
    # The fencing token: each start raises it, and only the holder of the latest may write.
    Column("attempts", Integer, nullable=False, server_default="0"),
    # Transient errors since the last checkpoint.
    Column("outages", Integer, nullable=False, server_default="0"),
    # The latest job that was started to take this one back.
    Column("undone_by", RowId),
    Column("checkpoint", Text),
    Column("done", BigInteger, nullable=False, server_default="0"),
    Column("total", BigInteger),
    Column("counts", Text, nullable=False, server_default="{}"),
    Column("created_at", UtcTime, nullable=False),
    Column("due_at", UtcTime, nullable=False),
    Column("scheduled_for", UtcTime),
    Column("started_at", UtcTime),
    Column("ended_at", UtcTime),
    Index("job_by_tenant", "tenant", "id"),
    Index("job_by_state", "tenant", "state", "id"),
    Index("job_open", "tenant", "lane", "id", sqlite_where=_OPEN, postgresql_where=_OPEN),
    Index(
        "job_one_per_key",
        *("tenant", "kind", "key"),
        unique=True,
        sqlite_where=_OPEN,
        postgresql_where=_OPEN,
    ),
    Index(
        "job_one_per_lane",
        *("tenant", "lane"),
        unique=True,
        sqlite_where=_RUNNING,
        postgresql_where=_RUNNING,
    ),
    sqlite_autoincrement=True,
)

job_problems = Table(
    "job_problem",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("job_id", RowId, ForeignKey("job.id", ondelete="CASCADE"), nullable=False),
    Column("code", String, nullable=False),
    Column("warning", Boolean, nullable=False),
    Column("problem", Text, nullable=False),
    Index("job_problem_by_job", "job_id", "id"),
    Index("job_problem_by_code", "job_id", "code", "id"),
)

job_files = Table(
    "job_file",
    metadata,
    Column("job_id", RowId, ForeignKey("job.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("digest", String, nullable=False),
    Column("size", BigInteger, nullable=False),
    Index("job_file_by_digest", "tenant", "digest"),
)

scans = Table(
    "scan",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("due_at", UtcTime, nullable=False),
    Column("worker", String),
    Column("runs", BigInteger, nullable=False, server_default="0"),
    Column("outages", Integer, nullable=False, server_default="0"),
    Column("ran_at", UtcTime),
    Column("error", StoredMessage),
)

# A worker serves every tenant, so its row has none.
workers = Table(
    "worker",
    metadata,
    Column("id", String, primary_key=True),
    Column("host", String, nullable=False),
    Column("process_space", String, nullable=False),
    Column("process", Integer, nullable=False),
    Column("started_at", UtcTime, nullable=False),
    Column("seen_at", UtcTime, nullable=False),
)
