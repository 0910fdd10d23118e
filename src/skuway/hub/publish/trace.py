"""Where a SKU is, and each step that took it there."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import func, select

from skuway.hub.catalog.history import history
from skuway.hub.catalog.outbox_tables import deliveries
from skuway.hub.catalog.records import Kind, Product, State, Version
from skuway.hub.catalog.rows import get_product, json_text
from skuway.hub.catalog.tables import waiting
from skuway.hub.follow.catching_up import observe_now
from skuway.hub.intake.mapping.parking import UNMAPPED
from skuway.hub.intake.mapping.tables import blocks
from skuway.product.change import ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.product.message import Message, joined
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.jobs.records import list_jobs, list_scans
from skuway.runtime.jobs.tables import State as JobState
from skuway.runtime.jobs.tables import job_problems, jobs
from skuway.runtime.storage.installation import Tenant

NOT_IN_SHOP = "not_in_shop"

_STEPS_SHOWN = 100
_ON_THE_WAY = ("export", "receive", "receiver", "feedback")

Stage = Literal["turned_away", "waiting", "saved", "exported", "answered"]


class TraceEvent(Struct, omit_defaults=True):
    at: datetime
    stage: Stage
    version: int | None = None
    result: str | None = None
    file: str | None = None
    position: int | None = None
    kind: Kind | None = None
    who: str | None = None
    job_id: int | None = None
    fields: list[str] = []
    detail: str | None = None


class Trace(Struct):
    sku: str
    state: str
    """A State, `deleted`, or for one that is not in the catalog `waiting` or `refused`."""
    reason: str | None
    version: int | None
    magento_id: int | None
    url: str | None
    new_product_id: str | None
    steps: list[TraceEvent]
    """The oldest first."""
    not_for_sale: list[str] = []
    """Why a shopper cannot buy it. Empty if one can."""
    is_indexed: bool = True
    """False while Magento's indexers have yet to take its last change in."""


def trace(tenant: Tenant, sku: str, *, asks_shop: bool = False) -> Trace | None:
    """Return None for an unknown SKU. Without `asks_shop`, the shop is as it was last seen."""
    if "\0" in sku:
        return None

    found = _in_hub(tenant, sku)
    seen = observe_now(tenant, sku) if asks_shop else None
    if seen is None:
        return found
    if seen.product is None:
        return found and replace(found, not_for_sale=[NOT_IN_SHOP], is_indexed=True)

    found = found or Trace(seen.sku, State.LIVE, None, None, seen.magento_id, seen.url, None, [])
    return replace(found, not_for_sale=seen.not_for_sale, is_indexed=seen.is_indexed)


def _in_hub(tenant: Tenant, sku: str) -> Trace | None:
    product = get_product(tenant, sku)
    waits, refusals = _waiting_steps(tenant, sku), _refusal_steps(tenant, sku)
    saves = [_saved_step(version) for version in history(tenant, sku, limit=_STEPS_SHOWN)]
    steps = sorted([*refusals, *waits, *reversed(saves), *_delivery_steps(tenant, sku)], key=_time)

    if product:
        is_gone = product.deleted and product.state is State.LIVE
        return Trace(
            product.document.sku,
            "deleted" if is_gone else product.state.value,
            _reason(tenant, product),
            product.version,
            product.magento_id,
            product.url,
            product.new_product_id,
            steps,
            product.not_for_sale if product.in_shop else [NOT_IN_SHOP],
            product.is_indexed,
        )
    if steps:
        state, last = ("waiting", waits[-1]) if waits else ("refused", steps[-1])
        return Trace(sku.strip(), state, last.detail, None, None, None, None, steps, [NOT_IN_SHOP])
    return None


def _time(step: TraceEvent) -> datetime:
    return step.at


def _reason(tenant: Tenant, product: Product) -> str | None:
    if product.state not in (State.SAVED, State.SENT):
        return joined(one.explanation for one in product.problems) or None
    return reason_for_delay(tenant, is_sent=product.state is State.SENT)


def reason_for_delay(tenant: Tenant, *, is_sent: bool = False) -> str | None:
    """Say what keeps changes from reaching the shop, if anything does."""
    if not is_sent and not tenant.settings.menzzo.enabled:
        return Message("The Menzzo connector is switched off.")

    stalled = list_jobs(tenant, states=[JobState.WAITING], kinds=_ON_THE_WAY)
    errors = [scan.error for scan in list_scans(tenant) if scan.name in _ON_THE_WAY]
    return next(filter(None, [*(job.reason for job in stalled), *errors]), None)


def _saved_step(version: Version) -> TraceEvent:
    origin, cause = version.origin, version.cause
    is_update = version.result is Result.UPDATED
    return TraceEvent(
        version.at,
        "saved",
        version.number,
        version.result.value,
        origin.file if origin else None,
        origin.row if origin else None,
        cause.kind,
        cause.who,
        cause.job_id,
        [change.field for change in version.changes] if is_update else [],
    )


def _delivery_steps(tenant: Tenant, sku: str) -> list[TraceEvent]:
    query = select(deliveries).filter_by(tenant=tenant.name, sku_key=sku_key(sku))
    with tenant.database.read() as connection:
        rows = connection.execute(query.order_by(deliveries.c.version.desc()).limit(_STEPS_SHOWN))
        steps = []
        for row in rows:
            steps.append(TraceEvent(row.at, "exported", row.version, file=row.export))
            if row.result:
                answer = row.version, row.result, row.feedback
                steps.append(TraceEvent(row.answered_at, "answered", *answer, detail=row.error))
    return steps


def _waiting_steps(tenant: Tenant, sku: str) -> list[TraceEvent]:
    query = select(waiting).filter_by(tenant=tenant.name, sku_key=sku_key(sku))
    steps = []
    with tenant.database.read() as connection:
        for row in connection.execute(query.order_by(waiting.c.id)).all():
            terms = connection.execute(select(blocks).filter_by(waiting_id=row.id))
            named = ", ".join(f'{term.attribute or term.kind} "{term.value}"' for term in terms)
            step = TraceEvent(
                row.at,
                "waiting",
                job_id=row.job_id,
                detail=Message("Not mapped: %(named)s.", named=named),
            )
            if origin := from_json(row.change, ProductChange).origin:
                step.file, step.position = origin.file, origin.row
            steps.append(step)
    return steps


def _refusal_steps(tenant: Tenant, sku: str) -> list[TraceEvent]:
    """A product that a file got wrong has no version, only a problem in that file's job."""
    names_it = func.lower(job_problems.c.problem).contains(
        func.lower(f'"sku":{json_text(sku.strip())}'), escape="\x01"
    )
    query = (
        select(job_problems.c.problem, jobs.c.id, jobs.c.started_at)
        .join(jobs, jobs.c.id == job_problems.c.job_id)
        .where(jobs.c.tenant == tenant.name, jobs.c.kind.in_(["intake", "release"]))
        .where(~job_problems.c.warning, job_problems.c.code != UNMAPPED, names_it)
        .order_by(job_problems.c.id.desc())
        .limit(_STEPS_SHOWN)
    )
    with tenant.database.read() as connection:
        rows = connection.execute(query).all()

    steps = []
    for row in reversed(rows):
        problem = from_json(row.problem, Problem)
        if sku_key(problem.sku or "") == sku_key(sku):
            detail = problem.explanation
            step = TraceEvent(row.started_at, "turned_away", job_id=row.id, detail=detail)
            step.fields = [problem.field] if problem.field else []
            if problem.origin:
                step.file, step.position = problem.origin.file, problem.origin.row
            steps.append(step)
    return steps
