"""Fetching feeds when their time has come, and telling of those that are late."""

from datetime import datetime, timedelta
from hashlib import sha256

from skuway.hub.intake.feeds.access import Validators
from skuway.hub.intake.feeds.store import (
    Feed,
    LastFetch,
    find_feed,
    list_feeds,
    next_time,
    update_feed,
)
from skuway.hub.intake.job import submit
from skuway.hub.intake.suppliers.store import get_supplier
from skuway.product.encoding import to_json
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused, Unreadable
from skuway.runtime.jobs.job import Job, Wait
from skuway.runtime.jobs.kinds import SYSTEM, job_kind
from skuway.runtime.jobs.records import JobRecord, list_jobs
from skuway.runtime.jobs.scans import scan
from skuway.runtime.jobs.tables import State
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

NOT_MODIFIED = "not_modified"
"""The count of a fetch that found the feed as it was."""

_USUAL_PATIENCE = timedelta(days=8)
_MISSED_FETCHES = 3


def request_fetch(tenant: Tenant, supplier: str, actor: str = SYSTEM) -> int:
    """Enqueue a fetch, and return its job's id."""
    get_supplier(tenant, supplier)
    feed = find_feed(tenant, supplier)
    if feed is None or feed.settings.access is None:
        cause = Message("The supplier %(name)s has no URL to fetch.", name=supplier)
        raise Refused(Problem("no_url", cause))
    return fetch.enqueue(
        tenant,
        supplier,
        title=Message("Fetch the feed of %(name)s", name=supplier),
        actor=actor,
        key=supplier if actor == SYSTEM else None,
        lane=f"fetch-{supplier}",
    )


def last_deliveries(tenant: Tenant, supplier: str, count: int = 10) -> list[JobRecord]:
    """Return its files' jobs and the fetches that went wrong, the newest first."""
    troubled = (State.FAILED, State.WAITING)
    found = list_jobs(tenant, kinds=["intake"], lane=f"intake-{supplier}", limit=count)
    found += list_jobs(tenant, states=troubled, lane=f"fetch-{supplier}", limit=count)
    return sorted(found, key=lambda job: -job.id)[:count]


@scan("feeds", every=lambda settings: 20, side="hub")
def look_at_feeds(tenant: Tenant) -> None:
    for feed in list_feeds(tenant):
        schedule = feed.settings.schedule
        if schedule and feed.next_fetch_at and feed.next_fetch_at <= now():
            with tenant.database.write():
                request_fetch(tenant, feed.supplier)
                update_feed(tenant, feed.supplier, next_fetch_at=next_time(tenant, schedule, now()))
        elif not _is_being_fetched(tenant, feed):
            _note_lateness(tenant, feed)


@job_kind("fetch", str, lane="fetch")
def fetch(job: Job, supplier: str) -> None:
    """The file goes to the intake as an upload does."""
    # httpx is slow to import, and most runs fetch nothing.
    from skuway.hub.intake.feeds.download import download

    tenant = job.tenant
    feed = find_feed(tenant, supplier)
    if job.checkpoint(int) is not None or feed is None or feed.settings.access is None:
        return

    saved = get_supplier(tenant, supplier)
    layout = sha256(to_json((saved.layout, saved.rules))).hexdigest()
    known = _known(job, feed.last_fetch, layout)
    try:
        with download(feed.settings.access, tenant.settings.feeds.allowed_hosts, known) as got:
            if got is None:
                job.count({NOT_MODIFIED: 1})
                return
            with got.path.open("rb") as file:
                stored = tenant.files.put(file)
    except Unreadable as error:
        _wait_if_already_told(job, feed, error.problem)
        job.report([error.problem])
        raise

    with job.write():
        intake_id = submit(tenant, supplier, stored, got.name, job.actor)
        fetched = LastFetch(now(), got.validators, stored.digest, layout, intake_id)
        update_feed(tenant, supplier, last_fetch=to_json(fetched).decode())
        if feed.last_fetch is None or feed.last_fetch.digest != stored.digest:
            update_feed(tenant, supplier, changed_at=now(), late_since=None)
        job.save_checkpoint(intake_id)


def _known(job: Job, last: LastFetch | None, layout: str) -> Validators | None:
    """The same file is fetched again for a new mapping, or by a person after its intake failed."""
    if last is None or last.layout != layout:
        return None
    failed = list_jobs(job.tenant, ids=[last.job_id], states=(State.FAILED, State.CANCELLED))
    return None if failed and job.actor != SYSTEM else last.validators


def _wait_if_already_told(job: Job, feed: Feed, problem: Problem) -> None:
    """An outage fails one job and notifies once. The next job waits until it is over."""
    schedule, lane = feed.settings.schedule, f"fetch-{feed.supplier}"
    earlier = list_jobs(job.tenant, kinds=[fetch.name], lane=lane, before=job.id, limit=1)
    if schedule and job.actor == SYSTEM and earlier and earlier[0].state is State.FAILED:
        seconds = (next_time(job.tenant, schedule, now()) - now()).total_seconds()
        raise Wait(problem.explanation, seconds, aside=True)


@job_kind("late_feed", str, lane="fetch")
def late_feed(job: Job, supplier: str) -> None:
    """It fails while the feed is late, which is how a person comes to know."""
    feed = find_feed(job.tenant, supplier)
    if feed and _is_late(job.tenant, feed):
        cause = Message(
            "The supplier %(name)s has sent nothing new since %(time)s UTC.",
            name=supplier,
            time=f"{_last_news(job.tenant, feed):%Y-%m-%d %H:%M}",
        )
        remedy = Message("Ask them, or allow their feed more time.")
        raise Refused(Problem("feed_late", cause, remedy))


def _note_lateness(tenant: Tenant, feed: Feed) -> None:
    is_late, name = _is_late(tenant, feed), feed.supplier
    if is_late == (feed.late_since is not None):
        return
    with tenant.database.write():
        update_feed(tenant, name, late_since=now() if is_late else None)
        if is_late:
            title = Message("The feed of %(name)s is late", name=name)
            late_feed.enqueue(tenant, name, title=title, key=name, lane=f"fetch-{name}")


def _is_being_fetched(tenant: Tenant, feed: Feed) -> bool:
    under_way = (State.QUEUED, State.RUNNING)
    return bool(list_jobs(tenant, states=under_way, lane=f"fetch-{feed.supplier}", limit=1))


def _is_late(tenant: Tenant, feed: Feed) -> bool:
    """Unless told otherwise, allow a weekly file a day more, and any file three fetches."""
    hours, schedule = feed.settings.late_after_hours, feed.settings.schedule
    if not (hours or (hours is None and schedule)):
        return False

    due = last = _last_news(tenant, feed)
    if hours or not schedule:
        return now() > last + timedelta(hours=hours or 0)
    for _ in range(_MISSED_FETCHES):
        due = next_time(tenant, schedule, due)
    return now() > max(due, last + _USUAL_PATIENCE)


def _last_news(tenant: Tenant, feed: Feed) -> datetime:
    if feed.settings.access:
        return feed.changed_at
    files = list_jobs(tenant, kinds=["intake"], lane=f"intake-{feed.supplier}", limit=1)
    return max([feed.changed_at, *(job.created_at for job in files)])
