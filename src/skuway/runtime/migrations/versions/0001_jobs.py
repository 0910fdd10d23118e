"""Jobs, scans, workers and the file store."""

import sqlalchemy as sa
from alembic import op

from skuway.runtime.tables import RowId, UtcTime

revision = "0001_jobs"
down_revision = None


def upgrade() -> None:
    _create_file_store()
    _create_jobs()
    _create_job_details()
    _create_scans_and_workers()


def _create_file_store() -> None:
    op.create_table(
        "stored_file",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("complete", sa.Boolean, nullable=False),
        sa.Column("keep", sa.Boolean, nullable=False),
        sa.Column("stored_at", UtcTime, nullable=False),
    )
    op.create_table(
        "file_chunk",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant", "digest"], ["stored_file.tenant", "stored_file.digest"], ondelete="CASCADE"
        ),
    )


def _create_jobs() -> None:
    op.create_table(
        "job",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("lane", sa.String, nullable=False),
        sa.Column("key", sa.String),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("ending", sa.String),
        sa.Column("ending_reason", sa.Text),
        sa.Column("cleans_up", sa.Boolean, nullable=False),
        sa.Column("aside", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("approved_by", sa.Text),
        sa.Column("worker", sa.String),
        sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
        sa.Column("outages", sa.Integer, nullable=False, server_default="0"),
        sa.Column("checkpoint", sa.Text),
        sa.Column("done", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("total", sa.BigInteger),
        sa.Column("counts", sa.Text, nullable=False, server_default="{}"),
        sa.Column("created_at", UtcTime, nullable=False),
        sa.Column("due_at", UtcTime, nullable=False),
        sa.Column("started_at", UtcTime),
        sa.Column("ended_at", UtcTime),
        sqlite_autoincrement=True,
    )
    op.create_index("job_by_tenant", "job", ["tenant", "id"])
    op.create_index("job_by_state", "job", ["tenant", "state", "id"])
    for name, columns, unique, condition in (
        ("job_open", ["tenant", "lane", "id"], False, "ended_at IS NULL"),
        ("job_one_per_key", ["tenant", "kind", "key"], True, "ended_at IS NULL"),
        ("job_one_per_lane", ["tenant", "lane"], True, "state = 'running'"),
    ):
        where = sa.text(condition)
        op.create_index(
            name, "job", columns, unique=unique, sqlite_where=where, postgresql_where=where
        )


def _create_job_details() -> None:
    op.create_table(
        "job_problem",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("job_id", RowId, sa.ForeignKey("job.id", ondelete="CASCADE"), nullable=False),
        sa.Column("code", sa.String, nullable=False),
        sa.Column("warning", sa.Boolean, nullable=False),
        sa.Column("problem", sa.Text, nullable=False),
    )
    op.create_index("job_problem_by_job", "job_problem", ["job_id", "id"])
    op.create_index("job_problem_by_code", "job_problem", ["job_id", "code", "id"])
    op.create_table(
        "job_file",
        sa.Column("job_id", RowId, sa.ForeignKey("job.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
    )
    op.create_index("job_file_by_digest", "job_file", ["tenant", "digest"])


def _create_scans_and_workers() -> None:
    op.create_table(
        "scan",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("due_at", UtcTime, nullable=False),
        sa.Column("worker", sa.String),
        sa.Column("runs", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("outages", sa.Integer, nullable=False, server_default="0"),
        sa.Column("ran_at", UtcTime),
        sa.Column("error", sa.Text),
    )
    op.create_table(
        "worker",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("host", sa.String, nullable=False),
        sa.Column("process_space", sa.String, nullable=False),
        sa.Column("process", sa.Integer, nullable=False),
        sa.Column("started_at", UtcTime, nullable=False),
        sa.Column("seen_at", UtcTime, nullable=False),
    )
