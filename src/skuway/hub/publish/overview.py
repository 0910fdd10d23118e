"""The hub's figures for the overview page."""

from datetime import date, datetime, timedelta

from sqlalchemy import func, select

from skuway.formats.feedback import Verdict
from skuway.hub.catalog.outbox_tables import deliveries
from skuway.hub.catalog.records import State
from skuway.hub.catalog.tables import outbox, products
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now


def backlog(tenant: Tenant) -> tuple[int, datetime | None]:
    """Return how many changes wait to be published, and when the oldest was saved."""
    query = select(func.count(), func.min(outbox.c.at)).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        count, oldest = connection.execute(query).one()
    return count, oldest


def count_not_for_sale(tenant: Tenant) -> int:
    """Count the live products that a shopper cannot buy."""
    query = select(func.count()).select_from(products).where(products.c.not_for_sale != "")
    query = query.filter_by(tenant=tenant.name, state=State.LIVE.value, deleted=False)
    with tenant.database.read() as connection:
        return connection.execute(query).scalar_one()


def answers_by_day(tenant: Tenant, days: int) -> list[tuple[date, int, int]]:
    """Return each UTC day up to today with how many versions went live and were refused."""
    first = now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days - 1)
    day, result = func.date(deliveries.c.answered_at), deliveries.c.result
    query = (
        select(
            day,
            func.count().filter(result.not_in([Verdict.REFUSED, Verdict.SUPERSEDED])),
            func.count().filter(result == Verdict.REFUSED),
        )
        .where(deliveries.c.tenant == tenant.name, deliveries.c.answered_at >= first)
        .group_by(day)
    )
    with tenant.database.read() as connection:
        found = {str(row[0]): (row[1], row[2]) for row in connection.execute(query)}

    dates = (first.date() + timedelta(days=offset) for offset in range(days))
    return [(one, *found.get(str(one), (0, 0))) for one in dates]
