"""A job's schedule, undo and loaded rows; pipelines' states from their jobs; users' names."""

import unicodedata

import sqlalchemy as sa
from alembic import op

from skuway.runtime.tables import RowId, UtcTime

revision = "0012_stopped_jobs"
down_revision = "0011_sharing"


def upgrade() -> None:
    op.add_column("job", sa.Column("scheduled_for", UtcTime))
    op.add_column("job", sa.Column("undone_by", RowId))
    op.create_table(
        "loaded_rows",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("job_id", RowId, sa.ForeignKey("job.id", ondelete="CASCADE"), nullable=False),
        sa.Column("stage", sa.String, nullable=False),
        sa.Column("rows", sa.Text, nullable=False),
    )
    op.create_index("loaded_rows_by_job", "loaded_rows", ["job_id", "id"])

    paused = sa.Column("paused", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("pipeline", paused)
    op.execute("UPDATE pipeline SET paused = (state = 'paused')")
    op.add_column("pipeline", sa.Column("bulk_uuid", sa.String))
    op.execute("UPDATE pipeline SET bulk_uuid = (SELECT uuid FROM bulk_request WHERE id = job_id)")
    op.drop_column("pipeline", "state")
    op.drop_column("pipeline", "ended_at")

    connection = op.get_bind()
    undos = sa.text("SELECT id, payload FROM job WHERE kind IN ('undo', 'undo_load') ORDER BY id")
    for undo_id, undone in connection.execute(undos).all():
        marking = sa.text("UPDATE job SET undone_by = :undo WHERE id = :job")
        connection.execute(marking, {"undo": undo_id, "job": int(undone)})

    names = set(connection.scalars(sa.text("SELECT name FROM app_user")))
    for old in sorted(names):
        new = unicodedata.normalize("NFC", old.replace("i\u0307", "i"))
        if new not in names:
            renaming = sa.text("UPDATE app_user SET name = :new WHERE name = :old")
            connection.execute(renaming, {"new": new, "old": old})
            names.add(new)
