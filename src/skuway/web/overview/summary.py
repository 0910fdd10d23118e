"""What the overview shows of one tenant."""

from datetime import date, datetime, timedelta

from msgspec import Struct

from skuway.hub.catalog.records import State as ProductState
from skuway.hub.publish import overview
from skuway.runtime.jobs.presence import living_workers
from skuway.runtime.jobs.records import (
    JobRecord,
    ScanRecord,
    WorkerRecord,
    count_jobs,
    list_jobs,
    list_scans,
)
from skuway.runtime.jobs.tables import State
from skuway.runtime.sharing.stale_caches import StaleCaches, find_stale
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

CHART_DAYS = 14
LISTED_JOBS = 6
FAILURES_STAY = timedelta(days=7)


class Day(Struct):
    day: date
    published: int
    refused: int


class Overview(Struct):
    products: dict[ProductState, int]
    unpublished_changes: int
    oldest_unpublished_at: datetime | None
    days: list[Day]
    jobs: dict[State, int]
    jobs_for_a_person: list[JobRecord]
    """The latest that are held, or failed in the last week."""
    jobs_in_progress: list[JobRecord]
    workers: list[WorkerRecord]
    schedules: list[ScanRecord]
    stale_caches: StaleCaches | None
    """Magento's caches that someone must clean."""


def overview_of(tenant: Tenant) -> Overview:
    def latest(*states: State) -> list[JobRecord]:
        return list_jobs(tenant, states=states, limit=LISTED_JOBS)

    waiting, oldest = overview.backlog(tenant)
    since = now() - FAILURES_STAY
    failed = [job for job in latest(State.FAILED) if job.ended_at and job.ended_at > since]
    under_way = [*latest(State.RUNNING, State.WAITING), *latest(State.QUEUED)]

    return Overview(
        products=overview.state_counts(tenant),
        unpublished_changes=waiting,
        oldest_unpublished_at=oldest,
        days=[Day(*answers) for answers in overview.answers_by_day(tenant, CHART_DAYS)],
        jobs=count_jobs(tenant),
        jobs_for_a_person=[*latest(State.HELD), *failed][:LISTED_JOBS],
        jobs_in_progress=under_way[:LISTED_JOBS],
        workers=living_workers(tenant.installation),
        schedules=list_scans(tenant),
        stale_caches=find_stale(tenant),
    )
