"""A file's receipt as it stands now. A row's status is worked out from its product's."""

from collections import Counter
from datetime import datetime
from typing import Any

from msgspec.structs import replace
from sqlalchemy import (
    ColumnElement,
    Row,
    Select,
    Table,
    and_,
    case,
    false,
    func,
    literal_column,
    select,
)

from skuway.hub.catalog.records import Kind, State
from skuway.hub.catalog.tables import products, proposals, source_products, versions, waiting
from skuway.hub.receipts.recording import UNMAPPED
from skuway.hub.receipts.records import Receipt, ReceiptRow, Status
from skuway.hub.receipts.tables import REFUSED, receipt_rows
from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.jobs.records import JobRecord
from skuway.runtime.jobs.tables import State as JobState
from skuway.runtime.jobs.tables import jobs
from skuway.runtime.storage.installation import Tenant

SUGGESTED = "suggested"

_ON_THE_WAY = (State.SAVED.value, State.SENT.value)
_rows = receipt_rows
_NO_LONGER_HELD = Message("This value was rejected, or a later one has taken its place.")


def receipt_of(tenant: Tenant, job: JobRecord) -> Receipt | None:
    """Return None for a job without rows: it is no file of products, or has not read any yet."""
    each = _with_status(tenant, job).subquery()
    query = select(each.c.status, each.c.not_for_sale, func.count())
    statuses, reasons = Counter[str](), Counter[str]()
    with tenant.database.read() as connection:
        for status, why, count in connection.execute(query.group_by(*each.c)):
            statuses[status] += count
            if status == Status.NOT_FOR_SALE:
                reasons.update(dict.fromkeys(_listed(why), count))
    if not statuses:
        return None
    in_order = {status: statuses[status] for status in Status if statuses[status]}
    return Receipt(in_order, dict(reasons.most_common()))


def list_rows(
    tenant: Tenant, job: JobRecord, status: Status | None = None, *, offset: int = 0, limit: int
) -> list[ReceiptRow]:
    """Return rows in the file's order."""
    query = _with_status(tenant, job).add_columns(
        *_rows.c["number", "unit", "sku", "sku_key", "result", "problems"],
        *products.c["state", "magento_id", "url"],
        products.c.problems.label("problems_of_product"),
        _rows.c.status.is_not(None).label("is_foretold"),
    )
    if status:
        query = query.where(query.selected_columns.status == status.value)
    query = query.order_by(_rows.c.number, _rows.c.sku_key).offset(offset).limit(limit)

    undecided = select(proposals.c.sku_key, proposals.c.field).filter_by(
        tenant=tenant.name, job_id=job.id
    )
    with tenant.database.read() as connection:
        found = connection.execute(query).all()
        of_these = undecided.where(proposals.c.sku_key.in_({row.sku_key for row in found}))
        fields = {(key, field) for key, field in connection.execute(of_these)}
    return [_receipt_row(row, fields) for row in found]


def count_undecided(tenant: Tenant, job_ids: list[int]) -> dict[int, dict[str, int]]:
    """Count for each file its values that are still `held` or `suggested`."""
    query = (
        select(proposals.c.job_id, proposals.c.is_held, func.count())
        .where(proposals.c.tenant == tenant.name, proposals.c.job_id.in_(job_ids))
        .group_by(proposals.c.job_id, proposals.c.is_held)
    )
    counts = {job_id: {"held": 0, "suggested": 0} for job_id in job_ids}
    with tenant.database.read() as connection:
        for job_id, is_held, count in connection.execute(query):
            counts[job_id]["held" if is_held else "suggested"] = count
    return counts


def open_refusals(tenant: Tenant, since: datetime) -> dict[int, int]:
    """Count by file the refused rows whose product nobody has sent or changed since."""
    later = _rows.alias("later")
    files = select(jobs.c.id).filter_by(tenant=tenant.name, kind="intake")
    # Whoever rejected or cancelled a file has dealt with its rows.
    files = files.where(jobs.c.state != JobState.CANCELLED)
    is_refused_again = select(later.c.job_id).where(
        later.c.result.op("=")(literal_column("'refused'")),
        later.c.sku_key == _rows.c.sku_key,
        later.c.job_id > _rows.c.job_id,
        later.c.tenant == tenant.name,
        later.c.status.is_(None),
    )
    is_delivered = select(source_products.c.source).where(
        _same_product(source_products), source_products.c.arrived_at > jobs.c.created_at
    )
    is_edited = select(versions.c.version).where(
        _same_product(versions),
        versions.c.version > _rows.c.version,
        versions.c.kind.in_([Kind.EDIT.value, Kind.BULK_ACTION.value]),
    )
    query = (
        select(_rows.c.job_id, func.count())
        .join_from(_rows, jobs)
        .where(REFUSED, _rows.c.job_id.in_(files.where(jobs.c.created_at >= since).correlate(None)))
        .where(~is_refused_again.exists(), ~is_delivered.exists(), ~is_edited.exists())
        .group_by(_rows.c.job_id)
    )
    with tenant.database.read() as connection:
        return dict(connection.execute(query).all())


def _with_status(tenant: Tenant, job: JobRecord) -> Select[Any, Any]:
    status = func.coalesce(_rows.c.status, _current_status(job))
    reasons = func.coalesce(_rows.c.not_for_sale, products.c.not_for_sale)
    return (
        select(status.label("status"), reasons.label("not_for_sale"))
        .select_from(_rows.outerjoin(products, _same_product(products)))
        .where(_rows.c.job_id == job.id, _rows.c.tenant == tenant.name)
    )


def _current_status(job: JobRecord) -> ColumnElement[str]:
    """The first case that holds. A subquery runs only for the few rows that it may concern."""
    still_waits = select(waiting.c.id).where(_same_product(waiting), waiting.c.job_id == job.id)
    is_held = select(proposals.c.id).where(
        _same_product(proposals), proposals.c.job_id == job.id, proposals.c.is_held
    )
    undo = select(versions.c.version).where(
        _same_product(versions),
        versions.c.version > _rows.c.version,
        versions.c.kind == Kind.UNDO.value,
    )
    live_version = func.coalesce(products.c.live_version, 0)
    is_moving = products.c.state.in_(_ON_THE_WAY)
    is_ahead = live_version < _rows.c.version
    was_never_created = (products.c.state == State.REFUSED.value) & products.c.magento_id.is_(None)
    may_be_undone = _rows.c.result != Result.UNCHANGED.value if job.undone_by else false()

    cases: list[tuple[ColumnElement[bool], Status]] = [
        (_rows.c.is_waiting & still_waits.exists(), Status.WAITING),
        (_rows.c.problems.is_not(None) & is_held.exists(), Status.HELD),
        (_rows.c.result == Result.REFUSED.value, Status.REFUSED),
        (
            may_be_undone & is_moving & undo.where(versions.c.version > live_version).exists(),
            Status.ON_ITS_WAY,
        ),
        (may_be_undone & undo.exists(), Status.UNDONE),
        (_rows.c.is_waiting & (_rows.c.result == Result.UNCHANGED.value), Status.WITHDRAWN),
        (is_ahead & is_moving, Status.ON_ITS_WAY),
        (is_ahead & (products.c.state == State.HELD.value), Status.HELD),
        (products.c.id.is_(None) | products.c.deleted, Status.DELETED),
        (was_never_created, Status.REFUSED),
        (products.c.not_for_sale != "", Status.NOT_FOR_SALE),
    ]
    return case(*((when, status.value) for when, status in cases), else_=Status.LIVE.value)


def _same_product(table: Table) -> ColumnElement[bool]:
    return and_(table.c.tenant == _rows.c.tenant, table.c.sku_key == _rows.c.sku_key)


def _receipt_row(row: Row[Any], undecided: set[tuple[str, str]]) -> ReceiptRow:
    status, problems = Status(row.status), from_json(row.problems or "[]", list[Problem])
    if not row.is_foretold:
        problems = [
            one
            for problem in problems
            if (one := _as_it_stands(problem, status, (row.sku_key, problem.field) in undecided))
        ]
        is_explained = not all(one.warning for one in problems)
        if status in (Status.HELD, Status.REFUSED) and row.state == status and not is_explained:
            problems += from_json(row.problems_of_product, list[Problem])

    return ReceiptRow(
        row.number,
        row.unit,
        row.sku,
        status,
        Result(row.result),
        _listed(row.not_for_sale) if status is Status.NOT_FOR_SALE else [],
        sorted(problems, key=lambda problem: problem.warning),
        row.magento_id,
        row.url,
    )


def _as_it_stands(problem: Problem, status: Status, is_undecided: bool) -> Problem | None:
    """A problem that says that something waits is out of date once the wait has ended."""
    if problem.code == UNMAPPED:
        return problem if status is Status.WAITING else None
    if is_undecided or not is_about_waiting(problem.code):
        return problem
    return None if problem.code == SUGGESTED else replace(problem, remedy=_NO_LONGER_HELD)


def is_about_waiting(code: str) -> bool:
    return code in (UNMAPPED, SUGGESTED) or code.startswith("guard_")


def _listed(reasons: str | None) -> list[str]:
    return [reason for reason in (reasons or "").split(",") if reason]
