"""Recurring checks for work. A scan leaves no job behind when it finds nothing to do."""

import logging
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import select, update

from skuway.product.message import joined
from skuway.runtime.jobs.failures import backoff, describe, is_transient
from skuway.runtime.jobs.tables import scans
from skuway.runtime.settings.root import TenantSettings
from skuway.runtime.storage.database import Database
from skuway.runtime.storage.installation import Installation, Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import NOW, now, storable

log = logging.getLogger(__name__)

Interval = Callable[[TenantSettings], float | None]
Side = Literal["hub", "shop"]


@dataclass(frozen=True)
class Scan:
    name: str
    look: Callable[[Tenant], object]
    every: Interval
    side: Side | None = None
    on_every_heartbeat: bool = True

    def is_on(self, tenant: Tenant) -> bool:
        sides = tenant.installation.settings.worker.sides
        return bool(self.every(tenant.settings)) and self.side in (None, *sides)


SCANS: dict[str, Scan] = {}

_IS_DUE = (scans.c.due_at <= NOW) & scans.c.worker.is_(None)
_DUE_SCANS = select(scans).where(_IS_DUE)
_TROUBLES_SHOWN = 10
_troubles: ContextVar[list[str]] = ContextVar("scan_troubles")


def scan(
    name: str, *, every: Interval, side: Side | None = None, on_every_heartbeat: bool = True
) -> Callable[[Callable[[Tenant], object]], Scan]:
    """Declare a function that looks for work and enqueues jobs for it.

    `every` gives the seconds between runs, or None where the scan is switched off.
    `skuway heartbeat` runs it even before its time, unless `on_every_heartbeat` is false.
    """

    def declare(look: Callable[[Tenant], object]) -> Scan:
        SCANS[name] = Scan(name, look, every, side, on_every_heartbeat)
        return SCANS[name]

    return declare


def note_trouble(reason: str) -> None:
    """Add to the running scan's error without ending the scan."""
    log.warning(reason)
    _troubles.get([]).append(reason)


def wake_scan(tenant: Tenant, name: str, *, after_seconds: float = 0) -> None:
    """Bring a scan's next run forward, in the open transaction if there is one."""
    due_at = now() + timedelta(seconds=after_seconds)
    later = update(scans).filter_by(tenant=tenant.name, name=name).where(scans.c.due_at > due_at)
    with tenant.database.write() as connection:
        connection.execute(later.values(due_at=due_at))
        tenant.database.after_commit(tenant.installation.new_work.set)


def schedule_scans(installation: Installation, declared: Mapping[tuple[str, str], Scan]) -> None:
    """Give each tenant's scans their rows, and let a shortened interval take effect."""
    rows = [{"tenant": tenant, "name": name, "due_at": now()} for tenant, name in declared]
    with installation.database.write() as connection:
        upsert(connection, scans, rows, update=[])
        for row in connection.execute(select(scans)).all():
            if each := declared.get((row.tenant, row.name)):
                tenant = installation.tenant(row.tenant)
                seconds = each.every(tenant.settings) or 0
                if row.due_at > now() + timedelta(seconds=seconds):
                    wake_scan(tenant, each.name, after_seconds=seconds)


def due_scans(database: Database, outages_until: datetime | None) -> list[tuple[str, str]]:
    """Return tenants and names. With `outages_until`, leave out scans that failed since."""
    with database.read() as connection:
        return [
            (row.tenant, row.name)
            for row in connection.execute(_DUE_SCANS)
            if not (outages_until and row.outages and row.ran_at > outages_until)
        ]


def run_scan(tenant: Tenant, due: Scan, worker: str) -> None:
    """Do nothing unless the scan is due, and no other worker has it."""
    this_scan = update(scans).filter_by(tenant=tenant.name, name=due.name)
    next_run = now() + timedelta(seconds=due.every(tenant.settings) or 0)
    claim = this_scan.where(_IS_DUE).values(worker=worker, due_at=next_run, runs=scans.c.runs + 1)
    with tenant.database.write() as connection:
        claimed = connection.execute(claim.returning(scans.c.runs, scans.c.outages)).first()
    if claimed is None:
        return

    run, outages = claimed
    error = None
    troubles: list[str] = []
    token = _troubles.set(troubles)
    try:
        due.look(tenant)
    except Exception as failure:
        error = describe(failure)
        log.warning("The scan %s: %s", due.name, error, exc_info=not is_transient(failure))
    finally:
        _troubles.reset(token)
    error = error or storable(joined(troubles[:_TROUBLES_SHOWN])) or None

    with tenant.database.write() as connection:
        result = {"ran_at": now(), "error": error, "outages": outages + 1 if error else 0}
        connection.execute(this_scan.filter_by(runs=run).values(worker=None, **result))
        if error:
            longest = tenant.installation.settings.worker.longest_wait_seconds
            wake_scan(tenant, due.name, after_seconds=backoff(outages, longest))
