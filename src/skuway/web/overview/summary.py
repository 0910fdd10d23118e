"""What the overview shows of one tenant."""

from datetime import UTC, date, datetime, time, timedelta

from msgspec import Struct

from skuway.hub.catalog.records import State as ProductState
from skuway.hub.catalog.rows import state_counts
from skuway.hub.publish import overview
from skuway.importer import figures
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
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.stale_caches import StaleCaches, find_stale
from skuway.runtime.tables import now
from skuway.web.overview.attention import Attention, attention_of

CHART_DAYS = 14
LISTED_JOBS = 6
FAILURES_STAY = timedelta(days=7)


class Day(Struct):
    day: date
    published: int
    refused: int


class Overview(Struct):
    products: dict[ProductState, int]
    """The shop's products, whoever wrote them, by how far their last change has come."""
    not_for_sale: int
    """Of the live ones."""
    open_bulk_items: int
    unpublished_changes: int
    oldest_unpublished_at: datetime | None
    days: list[Day]
    jobs: dict[State, int]
    jobs_for_a_person: list[JobRecord]
    """The latest that are held, or failed in the last week."""
    attention: Attention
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

    attention = attention_of(tenant, since)
    under_way = [job for job in under_way if job not in attention.failing_alerts]
    return Overview(
        products=state_counts(tenant),
        not_for_sale=overview.count_not_for_sale(tenant),
        open_bulk_items=figures.count_open_items(tenant),
        unpublished_changes=waiting,
        oldest_unpublished_at=oldest,
        days=_days(tenant),
        jobs=count_jobs(tenant),
        jobs_for_a_person=[*latest(State.HELD), *failed][:LISTED_JOBS],
        attention=attention,
        jobs_in_progress=under_way[:LISTED_JOBS],
        workers=living_workers(tenant.installation),
        schedules=list_scans(tenant),
        stale_caches=find_stale(tenant),
    )


def _days(tenant: Tenant) -> list[Day]:
    """The hub's publications, and what the importer has loaded past the hub."""
    days = [Day(*answers) for answers in overview.answers_by_day(tenant, CHART_DAYS)]
    loads = figures.loads_by_day(tenant, datetime.combine(days[0].day, time(), UTC))
    for day in days:
        written, refused = loads.get(day.day, (0, 0))
        day.published += written
        day.refused += refused
    return days
