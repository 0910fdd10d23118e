"""Magento's caches that our writes made stale, from before each write until they are cleaned."""

import logging
from collections.abc import Collection
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct
from sqlalchemy import (
    Column,
    ColumnElement,
    ForeignKey,
    Index,
    String,
    Table,
    column,
    delete,
    insert,
    select,
    table,
    true,
    update,
)

from skuway.runtime.storage.shop_command import CommandFailed
from skuway.runtime.tables import RowId, StoredMessage, UtcTime, metadata, now, storable

if TYPE_CHECKING:
    from skuway.runtime.storage.installation import Tenant

log = logging.getLogger(__name__)

stale_caches = Table(
    "stale_cache",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    # A cache stays stale after retention has removed the job.
    Column("job_id", RowId, ForeignKey("job.id", ondelete="SET NULL")),
    Column("cache", String, nullable=False),
    Column("since", UtcTime, nullable=False),
    # Why `shop.command` failed to clean it.
    Column("error", StoredMessage),
    Index("stale_cache_by_job", "job_id"),
    sqlite_autoincrement=True,
)

_jobs = table("job", column("id"), column("state"))


class StaleCaches(Struct):
    command: str
    """What to run in Magento's folder."""
    caches: list[str]
    since: datetime
    jobs: list[int]
    error: str | None
    """Why `shop.command` failed to clean them."""
    up_to: int
    """Give this when marking them as cleaned, so that a later change is not marked too."""


def record_stale(tenant: "Tenant", caches: Collection[str], job_id: int | None) -> None:
    """Each call makes rows with new ids, which no earlier `up_to` covers."""
    owner = {"tenant": tenant.name, "job_id": job_id}
    earlier = delete(stale_caches).filter_by(**owner).where(stale_caches.c.cache.in_(caches))
    with tenant.database.write() as connection:
        since = connection.scalars(earlier.returning(stale_caches.c.since)).all()
        row = {**owner, "since": min(since, default=now())}
        connection.execute(insert(stale_caches), [{**row, "cache": name} for name in caches])


def find_stale(tenant: "Tenant", job_id: int | None = None) -> StaleCaches | None:
    """Return what waits to be cleaned for one job, or for the whole tenant."""
    query = select(stale_caches).filter_by(tenant=tenant.name).where(_of_job(job_id))
    if tenant.settings.shop.command:
        # Skuway is about to clean the others itself.
        query = query.where(stale_caches.c.error.is_not(None))
    with tenant.database.read() as connection:
        rows = connection.execute(query.order_by(stale_caches.c.id)).all()
    if not rows:
        return None

    caches = sorted({row.cache for row in rows})
    return StaleCaches(
        command=f"bin/magento cache:clean {' '.join(caches)}",
        caches=caches,
        since=min(row.since for row in rows),
        jobs=sorted({row.job_id for row in rows if row.job_id}),
        error=rows[-1].error,
        up_to=rows[-1].id,
    )


def mark_cleaned(tenant: "Tenant", up_to: int, job_id: int | None = None) -> None:
    """Record that someone has run the command that `find_stale` named."""
    cleaned = delete(stale_caches).filter_by(tenant=tenant.name).where(_of_job(job_id))
    with tenant.database.write() as connection:
        connection.execute(cleaned.where(stale_caches.c.id <= up_to))


def clean_stale(tenant: "Tenant", finished_job_id: int | None = None) -> str | None:
    """Clean the caches in one run of `shop.command`, if it is set. Return why that failed.

    Those of other running jobs are left to the ends of these jobs.
    """
    command = tenant.shop.command
    if command is None:
        return None

    running = select(_jobs.c.id).filter_by(id=stale_caches.c.job_id, state="running")
    due = ~running.where(_jobs.c.id != finished_job_id).exists()
    with tenant.database.read() as connection:
        query = select(stale_caches).filter_by(tenant=tenant.name).where(due)
        rows = connection.execute(query).all()
    if not rows:
        return None

    these = stale_caches.c.id.in_([row.id for row in rows])
    caches = sorted({row.cache for row in rows})
    try:
        command.run(["cache:clean", *caches])
    except CommandFailed as failure:
        log.warning("Magento's caches are not cleaned. %s", failure)
        with tenant.database.write() as connection:
            connection.execute(
                update(stale_caches).where(these).values(error=storable(str(failure)))
            )
        return str(failure)

    log.info("Cleaned Magento's caches: %s", ", ".join(caches))
    with tenant.database.write() as connection:
        connection.execute(delete(stale_caches).where(these))
    return None


def _of_job(job_id: int | None) -> ColumnElement[bool]:
    return true() if job_id is None else stale_caches.c.job_id == job_id
