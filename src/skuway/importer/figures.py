"""Bulk requests, pipelines and direct imports in a few figures."""

from collections import Counter, defaultdict
from datetime import date, datetime

from sqlalchemy import func, select

from skuway.importer.bulk.items import Status
from skuway.importer.bulk.tables import items
from skuway.product.encoding import from_json
from skuway.product.outcome import Result
from skuway.runtime.jobs.tables import jobs
from skuway.runtime.storage.installation import Tenant

_BULK_REQUEST = "bulk_request"
_LOADING_KINDS = (_BULK_REQUEST, "pipeline", "import")
_WRITTEN = (Result.CREATED, Result.UPDATED, Result.UNCHANGED, Result.DELETED, "complete")
_REQUESTS_LOOKED_AT = 20


def loads_by_day(tenant: Tenant, since: datetime) -> dict[date, tuple[int, int]]:
    """Return by UTC day how many products the importer wrote, and how many it refused."""
    moment = func.coalesce(jobs.c.ended_at, jobs.c.started_at)
    day = func.date(moment)
    query = (
        select(day, jobs.c.counts, func.count())
        .where(jobs.c.tenant == tenant.name, jobs.c.kind.in_(_LOADING_KINDS), moment >= since)
        .group_by(day, jobs.c.counts)
    )
    totals: dict[date, Counter[str]] = defaultdict(Counter)
    with tenant.database.read() as connection:
        for one_day, counts, times in connection.execute(query):
            for name, count in from_json(counts, dict[str, int]).items():
                totals[date.fromisoformat(str(one_day))][name] += count * times
    return {
        one_day: (sum(counts[name] for name in _WRITTEN), counts[Result.REFUSED])
        for one_day, counts in totals.items()
    }


def count_open_items(tenant: Tenant) -> int:
    """Count the items of bulk requests that have yet to be written."""
    unended = select(jobs.c.id).filter_by(tenant=tenant.name, kind=_BULK_REQUEST, ended_at=None)
    query = select(func.count()).where(
        items.c.request_id.in_(unended), items.c.status == Status.OPEN
    )
    with tenant.database.read() as connection:
        return connection.execute(query).scalar_one()


def open_item_refusals(tenant: Tenant, since: datetime) -> dict[int, int]:
    """Count by request the refused items whose SKU no later request has sent again."""
    recent = (
        select(jobs.c.id)
        .filter_by(tenant=tenant.name, kind=_BULK_REQUEST)
        .where(jobs.c.created_at >= since, jobs.c.counts.contains(Result.REFUSED.value))
        .order_by(jobs.c.id.desc())
        .limit(_REQUESTS_LOOKED_AT)
    )
    later = items.alias("later")
    is_sent_again = select(later.c.request_id).where(
        later.c.tenant == tenant.name,
        later.c.sku_key == items.c.sku_key,
        later.c.request_id > items.c.request_id,
    )
    query = (
        select(items.c.request_id, func.count())
        .where(items.c.request_id.in_(recent), items.c.status == Status.FAILED)
        .where(~is_sent_again.exists())
        .group_by(items.c.request_id)
    )
    with tenant.database.read() as connection:
        return dict(connection.execute(query).all())
