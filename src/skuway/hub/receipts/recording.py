"""Writing a file's rows, and correcting them and its job's counts as they go on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import select

from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.records import Saved
from skuway.hub.catalog.rows import json_text
from skuway.hub.receipts.foretelling import foretell, reason_to_hold_back
from skuway.hub.receipts.tables import receipt_rows
from skuway.product.change import ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.product.outcome import Result
from skuway.product.problem import Origin, Problem
from skuway.runtime.jobs.amending import amend_job
from skuway.runtime.jobs.scans import wake_scan
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import storable

FEEDBACK_SCAN = "feedback"
UNMAPPED = "unmapped"

_SKU_CHARACTERS = 255


class Update(Struct):
    """What has happened to a row since its file was taken in."""

    job_id: int
    origin: Origin | None
    sku: str
    result: Result
    """UNCHANGED leaves the row's result as it is."""
    problems: Sequence[Problem] = ()
    version: int = 0
    ends_wait: bool = False
    is_unreported: bool = False
    solved: Problem | None = None
    """A guard's reason to hold a value that has now been approved."""


def record_rows(
    tenant: Tenant,
    job_id: int,
    results: Sequence[Saved],
    completeness: Completeness,
    *,
    reports_to_logidav: bool,
) -> None:
    """Call this in the transaction that wrote the results."""
    rows = [
        _row(tenant, job_id, saved, saved.problems)
        | {"is_unreported": reports_to_logidav and gets_no_answer(saved, completeness)}
        for saved in results
    ]
    _store(tenant, rows)


def record_repeats(
    tenant: Tenant,
    job_id: int,
    lines: Sequence[tuple[ProductChange, int]],
    *,
    reports_to_logidav: bool,
) -> None:
    """Record lines that were found unchanged without their products, each with its version."""
    rows = [
        _row(tenant, job_id, Saved(line.sku, Result.UNCHANGED, line.origin), [])
        | {"version": version, "is_unreported": reports_to_logidav}
        for line, version in lines
    ]
    _store(tenant, rows)


def record_dry_run(
    tenant: Tenant, job_id: int, results: Sequence[Saved], completeness: Completeness
) -> None:
    rows = []
    for saved in results:
        foretold = foretell(saved, completeness)
        rows.append(
            _row(tenant, job_id, saved, foretold.problems)
            | {"result": foretold.result.value, "status": foretold.status.value}
            | {"not_for_sale": ",".join(foretold.not_for_sale)}
        )
    _store(tenant, rows)


def gets_no_answer(saved: Saved, completeness: Completeness) -> bool:
    """Tell whether nothing of a row goes to the shop, which answers only what it is sent."""
    return not saved.is_written or reason_to_hold_back(saved.product, completeness) is not None


def update_of(job_id: int, saved: Saved) -> Update:
    version = saved.product.published_version if saved.product else 0
    return Update(job_id, saved.origin, saved.sku, saved.result, saved.problems, version)


def update_rows(tenant: Tenant, updates: Iterable[Update]) -> None:
    """Call this under the catalog's lock. A file whose job is no longer kept is passed over."""
    by_job: dict[int, list[Update]] = defaultdict(list)
    for update in updates:
        by_job[update.job_id].append(update)
    for job_id, some in sorted(by_job.items()):
        _update_file(tenant, job_id, some)


def _update_file(tenant: Tenant, job_id: int, updates: list[Update]) -> None:
    numbers = {_key(one.origin, one.sku)[0] for one in updates}
    query = select(receipt_rows).filter_by(tenant=tenant.name, job_id=job_id)
    with tenant.database.read() as connection:
        found = connection.execute(query.where(receipt_rows.c.number.in_(numbers))).mappings()
        rows = {(row["number"], row["sku_key"]): dict(row) for row in found}
    if not rows:
        return

    counts, reported = Counter[str](), []
    for update in updates:
        if row := rows.get(_key(update.origin, update.sku)):
            counts[_count_name(row)] -= 1
            added = _apply(row, update)
            counts[_count_name(row)] += 1
            reported += [replace(one, sku=update.sku, origin=update.origin) for one in added]
    _store(tenant, list(rows.values()))
    amend_job(tenant, job_id, counts, reported)


def _apply(row: dict[str, Any], update: Update) -> list[Problem]:
    """Return the problems that are new to the row."""
    problems = from_json(row["problems"] or "[]", list[Problem])
    if update.ends_wait:
        row["is_waiting"] = False
        problems = [one for one in problems if one.code != UNMAPPED]
    if solved := update.solved:
        problems = [one for one in problems if (one.code, one.field) != (solved.code, solved.field)]

    is_still_new = (row["result"], update.result) == (Result.CREATED, Result.UPDATED)
    if update.result is not Result.UNCHANGED and not is_still_new:
        row["result"] = update.result.value
    row["version"] = max(row["version"], update.version)
    row["is_unreported"] |= update.is_unreported

    added = [one for one in _without_place(update.problems) if one not in problems]
    row["problems"] = json_text(problems + added) if problems or added else None
    return added


def _count_name(row: dict[str, Any]) -> str:
    return "waiting" if row["is_waiting"] else str(row["result"])


def _row(tenant: Tenant, job_id: int, saved: Saved, problems: list[Problem]) -> dict[str, Any]:
    number, key = _key(saved.origin, saved.sku)
    return {
        "job_id": job_id,
        "number": number,
        "sku_key": key,
        "tenant": tenant.name,
        "sku": storable(saved.sku)[:_SKU_CHARACTERS],
        "unit": saved.origin.unit if saved.origin else "row",
        "result": saved.result.value,
        "is_waiting": saved.is_waiting,
        "version": saved.product.published_version if saved.product else 0,
        "problems": json_text(_without_place(problems)) if problems else None,
        "is_unreported": False,
    }


def _key(origin: Origin | None, sku: str) -> tuple[int, str]:
    return (origin and origin.row) or 0, storable(sku_key(sku))[:_SKU_CHARACTERS]


def _without_place(problems: Iterable[Problem]) -> list[Problem]:
    return [replace(one, sku=None, origin=None) for one in problems]


def _store(tenant: Tenant, rows: list[dict[str, Any]]) -> None:
    distinct = {(row["number"], row["sku_key"]): row for row in rows}
    with tenant.database.write() as connection:
        upsert(connection, receipt_rows, list(distinct.values()))
        if any(row["is_unreported"] for row in rows):
            wake_scan(tenant, FEEDBACK_SCAN)
