"""Pull and drift as tracked jobs. They share a lane, so that each sees the last one's result."""

from msgspec import Struct

from skuway.hub.catalog.records import State as ProductState
from skuway.hub.catalog.rows import batches, get_products, state_counts
from skuway.hub.catalog.structure import reaches_shop, refresh_structure
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.follow.findings import DriftKind, DriftSelection, count_drift, forget_all
from skuway.hub.follow.follower import follow
from skuway.hub.follow.looking import look_through_shop
from skuway.hub.follow.settling import Settlement, Winner, settle
from skuway.product.message import Message
from skuway.product.problem import Problem, ProblemError
from skuway.runtime.jobs import control
from skuway.runtime.jobs.heartbeat import run_one_job
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import SYSTEM, job_kind
from skuway.runtime.jobs.records import JobRecord, list_jobs
from skuway.runtime.jobs.scans import scan
from skuway.runtime.jobs.tables import State
from skuway.runtime.storage.installation import Tenant

COMPARED, DRIFTED, NOT_LIVE = "compared", "drifted", "not_live"

_LANE = "drift"


class _Products(Struct):
    skus: list[str]


@job_kind("pull", type(None), lane=_LANE)
def _pull(job: Job, _: None) -> None:
    look_through_shop(job, is_pull=True)
    if not reaches_shop(job.tenant):
        forget_all(job.tenant)


@job_kind("drift", type(None), lane=_LANE)
def _check(job: Job, _: None) -> None:
    look_through_shop(job, is_pull=False)
    states = state_counts(job.tenant)
    _count(job, DriftSelection(), sum(states.values()), states[ProductState.LIVE])


@job_kind("drift_products", _Products, lane=_LANE)
def _check_products(job: Job, products: _Products) -> None:
    catalog = Catalog(job.tenant, refresh_structure(job.tenant))
    with ShopView(catalog) as view:
        for skus in batches(products.skus):
            with view.reading(skus) as observations:
                follow(catalog, observations)

    known = [one for one in get_products(job.tenant, products.skus).values() if not one.deleted]
    live = sum(one.state is ProductState.LIVE for one in known)
    _count(job, DriftSelection(products.skus), len(known), live)


def _count(job: Job, selection: DriftSelection, known: int, live: int) -> None:
    drifted = count_drift(job.tenant, selection)
    compared = live + drifted[DriftKind.MISSING_IN_SHOP]
    job.count({COMPARED: compared, DRIFTED: sum(drifted.values()), NOT_LIVE: known - live})


@job_kind("drift_settlement", Settlement, lane=_LANE)
def _settle(job: Job, settlement: Settlement) -> None:
    settle(job, settlement)


_KINDS = [kind.name for kind in (_pull, _check, _check_products, _settle)]


@scan(
    "drift",
    every=lambda settings: (settings.drift.every_hours or 0) * 3600,
    side="hub",
    on_every_heartbeat=False,
)
def _on_schedule(tenant: Tenant) -> None:
    start_check(tenant, SYSTEM)


def start_pull(tenant: Tenant, actor: str) -> int:
    return _pull.enqueue(tenant, None, title=Message("Pull the shop"), actor=actor, merge=True)


def start_check(tenant: Tenant, actor: str, skus: list[str] | None = None) -> int:
    title = Message("Look for drift")
    if skus is None:
        return _check.enqueue(tenant, None, title=title, actor=actor, merge=True)
    return _check_products.enqueue(tenant, _Products(skus), title=title, actor=actor)


def start_settling(tenant: Tenant, actor: str, winner: Winner, selection: DriftSelection) -> int:
    title = (
        Message("Publish ours again")
        if winner is Winner.OURS
        else Message("Take the shop's values")
    )
    return _settle.enqueue(tenant, Settlement(winner, selection), title=title, actor=actor)


def last_check(tenant: Tenant) -> JobRecord | None:
    """Return the latest finished drift check of the whole shop."""
    found = list_jobs(tenant, kinds=[_check.name], states=[State.FINISHED], limit=1)
    return found[0] if found else None


def unended_jobs(tenant: Tenant) -> list[JobRecord]:
    """Return the lane's jobs that have yet to end, the next to run first."""
    states = [State.QUEUED, State.RUNNING, State.WAITING]
    return list_jobs(tenant, kinds=_KINDS, states=states)[::-1]


def last_failure(tenant: Tenant) -> JobRecord | None:
    """Return the lane's latest job, if it failed."""
    latest = list_jobs(tenant, kinds=_KINDS, limit=1)
    return latest[0] if latest and latest[0].state is State.FAILED else None


def run_now(tenant: Tenant, job_id: int) -> JobRecord:
    """Do a job in this process. One that meets an outage is cancelled, not left for a worker."""
    for job in unended_jobs(tenant):
        if job.state is State.WAITING:
            control.retry(tenant, job.id)

    job = run_one_job(tenant, job_id)
    if job.state is State.FINISHED:
        return job

    reason = next(filter(None, (one.reason for one in (job, *unended_jobs(tenant)))), "")
    if not job.ended_at:
        control.cancel(tenant, job.id, job.actor)
    raise ProblemError(
        Problem(
            "job_stopped",
            Message("Job %(id)s did not finish. %(reason)s", id=job.id, reason=reason),
        )
    )
