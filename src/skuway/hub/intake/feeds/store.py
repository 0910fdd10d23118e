"""Where each supplier's feed is, and how its last fetch went."""

from datetime import datetime
from typing import Any
from urllib.parse import urlsplit, urlunsplit
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Column, ForeignKeyConstraint, String, Table, Text, delete, select, update

from skuway.hub.catalog.structure import current_structure
from skuway.hub.intake.feeds.access import Access, Validators, check_access
from skuway.hub.intake.suppliers.store import get_supplier
from skuway.product.encoding import from_json, to_json
from skuway.product.message import Message
from skuway.product.values import refusal, shown
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import UtcTime, metadata, now

_LONGEST_PATIENCE_HOURS = 24 * 366

feeds = Table(
    "supplier_feed",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("supplier", String, primary_key=True),
    Column("settings", Text, nullable=False),
    Column("last_fetch", Text),
    Column("next_fetch_at", UtcTime),
    Column("changed_at", UtcTime, nullable=False),
    Column("late_since", UtcTime),
    ForeignKeyConstraint(
        ["tenant", "supplier"], ["supplier.tenant", "supplier.name"], ondelete="CASCADE"
    ),
)


class Settings(Struct):
    access: Access | None = None
    """None for a supplier whose files come by upload or folder, and are only watched."""
    schedule: str | None = None
    late_after_hours: int | None = None


class LastFetch(Struct):
    at: datetime
    validators: Validators
    digest: str
    """Of the file."""
    layout: str
    """The digest of the mapping that it was read with."""
    job_id: int
    """Of its intake."""


class Feed(Struct):
    """It holds secrets. `FeedView` is what may be shown."""

    supplier: str
    settings: Settings
    changed_at: datetime
    """When its content was last new, or else when it was set up."""
    last_fetch: LastFetch | None = None
    next_fetch_at: datetime | None = None
    late_since: datetime | None = None


class FeedView(Struct):
    url: str | None
    """Without its password, and with `***` in place of its query."""
    secrets: list[str]
    """Which of `password`, `token`, `header` and `key` are stored."""
    host_key: str | None
    schedule: str | None
    late_after_hours: int | None
    next_fetch_at: datetime | None
    changed_at: datetime
    late_since: datetime | None


class FeedChange(Struct):
    """None keeps what is stored, and an empty text removes it."""

    url: str | None = None
    schedule: str | None = None
    late_after_hours: int | None = None
    user: str | None = None
    password: str | None = None
    token: str | None = None
    header: str | None = None
    key: str | None = None
    host_key: str | None = None


def list_feeds(tenant: Tenant, **where: str) -> list[Feed]:
    with tenant.database.read() as connection:
        return [
            Feed(
                row.supplier,
                from_json(row.settings, Settings),
                row.changed_at,
                from_json(row.last_fetch, LastFetch) if row.last_fetch else None,
                row.next_fetch_at,
                row.late_since,
            )
            for row in connection.execute(select(feeds).filter_by(tenant=tenant.name, **where))
        ]


def find_feed(tenant: Tenant, supplier: str) -> Feed | None:
    return next(iter(list_feeds(tenant, supplier=supplier)), None)


def view_feed(tenant: Tenant, supplier: str) -> FeedView | None:
    if (feed := find_feed(tenant, supplier)) is None:
        return None
    access = feed.settings.access
    return FeedView(
        access.shown_url if access else None,
        [name for name in ("password", "token", "header", "key") if getattr(access, name, "")],
        (access.host_key or None) if access else None,
        feed.settings.schedule,
        feed.settings.late_after_hours,
        feed.next_fetch_at,
        feed.changed_at,
        feed.late_since,
    )


def changed_settings(tenant: Tenant, supplier: str, change: FeedChange) -> Settings:
    """Return the feed's settings with a change, or raise Refused. Nothing is stored."""
    feed = find_feed(tenant, supplier)
    old = feed.settings if feed else Settings()
    schedule = old.schedule if change.schedule is None else change.schedule.strip() or None
    hours = old.late_after_hours if change.late_after_hours is None else change.late_after_hours
    new = Settings(_changed_access(old.access, change), schedule, hours)

    if new.access is None and change.schedule:
        raise refusal("no_url", "schedule", Message("A schedule needs a URL to fetch."))
    if not 0 <= (hours or 0) <= _LONGEST_PATIENCE_HOURS:
        cause = Message("Give from 0 to %(most)s hours.", most=_LONGEST_PATIENCE_HOURS)
        raise refusal("bad_hours", "late_after_hours", cause)
    if new.access is None:
        new.schedule = None
    elif new.schedule:
        next_time(tenant, new.schedule, now())
    return new


def save_feed(tenant: Tenant, supplier: str, change: FeedChange) -> None:
    with tenant.database.write() as connection:
        get_supplier(tenant, supplier)
        feed, settings = find_feed(tenant, supplier), changed_settings(tenant, supplier, change)
        key = {"tenant": tenant.name, "supplier": supplier}
        if settings.access is None and not settings.late_after_hours:
            connection.execute(delete(feeds).filter_by(**key))
        elif feed is None or feed.settings != settings:
            is_same_file = feed is not None and feed.settings.access == settings.access
            row = key | {
                "settings": to_json(settings).decode(),
                "next_fetch_at": settings.schedule and next_time(tenant, settings.schedule, now()),
                "changed_at": feed.changed_at if feed and is_same_file else now(),
                "late_since": None,
            }
            upsert(connection, feeds, [row if is_same_file else row | {"last_fetch": None}])


def update_feed(tenant: Tenant, supplier: str, **values: Any) -> None:
    with tenant.database.write() as connection:
        connection.execute(
            update(feeds).filter_by(tenant=tenant.name, supplier=supplier).values(values)
        )


def next_time(tenant: Tenant, schedule: str, after: datetime) -> datetime:
    """A schedule is read in the shop's time zone."""
    local = after.astimezone(ZoneInfo(current_structure(tenant).timezone))
    try:
        if len(schedule.split()) == 5:
            return next(CronSim(schedule, local)).astimezone(after.tzinfo)
    except (CronSimError, StopIteration):
        pass
    cause = Message("%(schedule)s is not a schedule.", schedule=shown(schedule))
    remedy = Message('Give five cron fields, such as "0 * * * *" for every hour.')
    raise refusal("bad_schedule", "schedule", cause, remedy)


def _changed_access(old: Access | None, change: FeedChange) -> Access | None:
    """Secrets stay with their server: whoever may change the URL must not get them sent over."""
    access = old
    if change.url is not None and (old is None or change.url != old.shown_url):
        access = Access.of_url(change.url.strip()) if change.url.strip() else None
        if access and old and _server(access) == _server(old):
            # What `shown_url` masks may come back in a URL whose path was edited.
            login = access if access.password or access.user not in ("", "***", old.user) else old
            url = urlsplit(access.url)
            url = url._replace(query=urlsplit(old.url).query) if url.query == "***" else url
            access = replace(old, url=url.geturl(), user=login.user, password=login.password)

    given = {
        name: value
        for name in ("user", "password", "token", "header", "key", "host_key")
        if (value := getattr(change, name)) is not None
    }
    if access is None:
        if any(given.values()):
            raise refusal("no_url", "url", Message("A login needs a URL to fetch."))
        return None
    check_access(access := replace(access, **given))
    return access


def _server(access: Access) -> str:
    return urlunsplit((*urlsplit(access.url)[:2], "", "", "")).lower()
