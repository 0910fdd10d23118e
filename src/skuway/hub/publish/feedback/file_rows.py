"""Carrying the shop's refusals and warnings back to the rows of the files that they concern."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Row, and_, func, select

from skuway.formats.feedback import Answer, Verdict, feedback_name
from skuway.hub.catalog.history import versions_of
from skuway.hub.catalog.outbox_tables import deliveries
from skuway.hub.catalog.records import Kind, Product, Version
from skuway.hub.catalog.rows import get_products
from skuway.hub.receipts.recording import Update, update_rows
from skuway.hub.receipts.tables import receipt_rows
from skuway.product.change import sku_key
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.jobs.records import iter_problems
from skuway.runtime.jobs.tables import job_files, jobs
from skuway.runtime.storage.installation import Tenant

PUBLISHING_KINDS = ("export", "receive", "feedback")

_EXPORTS_LISTED = 20
_JOBS_LOOKED_AT = 1000


def note_answers(tenant: Tenant, answers: Sequence[Answer], export: str) -> None:
    """Call this in the transaction that applies the answers, after following the shop."""
    keys = {
        sku_key(one.sku)
        for one in answers
        if one.result is Verdict.REFUSED or (one.error and one.result is not Verdict.SUPERSEDED)
    }
    if not keys:
        return

    products, history = get_products(tenant, keys), versions_of(tenant, keys)
    told = _problems_of_load(tenant, export, keys)
    update_rows(
        tenant,
        (
            update
            for delivery in _answered(tenant, export, keys)
            for update in _updates(
                delivery,
                products[delivery.sku_key],
                history.get(delivery.sku_key, []),
                told.get(delivery.sku_key) or [_problems_from_feedback(delivery)],
            )
        ),
    )


def publishing_jobs(tenant: Tenant, job_id: int) -> list[int]:
    """Return the ids of the first exports, loads and feedbacks that carried a file's rows."""
    carried_it = and_(
        deliveries.c.tenant == receipt_rows.c.tenant,
        deliveries.c.sku_key == receipt_rows.c.sku_key,
        deliveries.c.version >= receipt_rows.c.version,
    )
    first = select(deliveries.c.export).where(carried_it).order_by(deliveries.c.version).limit(1)
    exports = select(first.scalar_subquery()).where(
        receipt_rows.c.tenant == tenant.name,
        receipt_rows.c.job_id == job_id,
        receipt_rows.c.result != Result.UNCHANGED.value,
    )
    with tenant.database.read() as connection:
        names = list(filter(None, connection.scalars(exports.distinct().limit(_EXPORTS_LISTED))))
        holders = select(job_files.c.job_id).where(
            job_files.c.job_id > job_id,
            job_files.c.tenant == tenant.name,
            job_files.c.name.in_([*names, *map(feedback_name, names)]),
        )
        return sorted(set(connection.scalars(holders)))


def _answered(tenant: Tenant, export: str, keys: Collection[str]) -> Sequence[Row[Any]]:
    """A line carries every version since the product's previous answer."""
    earlier = deliveries.alias("earlier")
    previous = select(func.coalesce(func.max(earlier.c.version), 0)).where(
        earlier.c.tenant == deliveries.c.tenant,
        earlier.c.sku_key == deliveries.c.sku_key,
        earlier.c.version < deliveries.c.version,
        earlier.c.result.is_not(None),
    )
    query = select(deliveries, previous.scalar_subquery().label("previous")).where(
        deliveries.c.tenant == tenant.name,
        deliveries.c.sku_key.in_(keys),
        deliveries.c.export == export,
        deliveries.c.error.is_not(None) | (deliveries.c.result == Verdict.REFUSED.value),
    )
    with tenant.database.read() as connection:
        return connection.execute(query).all()


def _updates(
    delivery: Row[Any], product: Product, history: list[Version], problems: list[Problem]
) -> Iterator[Update]:
    """A refusal applies to the line's last change, or to all if creation failed."""
    for version in history:
        job_id, is_last = version.cause.job_id, version.number == delivery.version
        is_in_line = delivery.previous < version.number <= delivery.version
        if not (job_id and is_in_line and version.cause.kind is Kind.FILE):
            continue

        is_refused = delivery.result == Verdict.REFUSED and (is_last or not product.magento_id)
        was_not_taken = version.after and version.after.keys() <= set(product.notes.unapplied)
        if is_refused or (was_not_taken and not is_last):
            errors = [one for one in problems if not one.warning]
            errors = errors or [replace(one, warning=False) for one in problems]
            yield Update(job_id, version.origin, version.sku, Result.REFUSED, errors)
        elif is_last:
            warnings = [one for one in problems if one.warning]
            yield Update(job_id, version.origin, version.sku, Result.UNCHANGED, warnings)


def _problems_of_load(
    tenant: Tenant, export: str, keys: Collection[str]
) -> dict[str, list[Problem]]:
    """A receiver of this installation has kept each problem's field, and its translations."""
    recent = select(jobs.c.id).filter_by(tenant=tenant.name, kind="receive")
    recent = recent.order_by(jobs.c.id.desc()).limit(_JOBS_LOOKED_AT)
    query = select(func.min(job_files.c.job_id)).where(
        job_files.c.job_id.in_(recent), job_files.c.name == export
    )
    with tenant.database.read() as connection:
        job_id = connection.scalar(query)

    found = defaultdict(list)
    for problem in iter_problems(tenant, job_id) if job_id else ():
        if (key := sku_key(problem.sku or "")) in keys:
            found[key].append(problem)
    return found


def _problems_from_feedback(delivery: Row[Any]) -> Problem:
    if delivery.result == Verdict.REFUSED:
        return Problem("refused_by_shop", delivery.error or Message("The shop gave no id for it."))
    return Problem("shop_warning", delivery.error, warning=True)
