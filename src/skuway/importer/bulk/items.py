"""The items of a bulk request, each with a status of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from enum import IntEnum
from typing import IO

from msgspec import Struct
from sqlalchemy import bindparam, func, select, update

from skuway.importer.bulk.tables import items, requests
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Origin, Problem
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.records import get_job
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

PAGE = 2000
BODY_NAME = "request.jsonl"


class Status(IntEnum):
    """Magento's numbers."""

    COMPLETE = 1
    RETRIABLE = 2
    FAILED = 3
    OPEN = 4
    REJECTED = 5


class Item(Struct):
    position: int
    """Its place in the request, from 0: Magento's operation id."""
    sku: str
    status: int
    result: str | None
    """Created, updated, unchanged, deleted or refused, where Skuway wrote it."""
    message: str | None
    """The cause of a failure, or the warnings on a success."""
    error_code: int | None
    product_id: int | None
    start: int
    """Where its line starts in the request's stored body."""

    def json_in(self, body: IO[bytes]) -> bytes:
        body.seek(self.start)
        return body.readline().rstrip(b"\n")


class Verdict(Struct):
    """The result of an item that was open."""

    position: int
    status: int
    result: Result | None = None
    product_id: int | None = None
    message: str | None = None
    error_code: int | None = None
    problems: Sequence[Problem] = ()


ITEM_COLUMNS = [items.c[name] for name in Item.__struct_fields__]


def list_items(
    tenant: Tenant,
    request_id: int,
    status: int | None = None,
    *,
    after: int = -1,
    offset: int = 0,
    limit: int = PAGE,
) -> list[Item]:
    query = select(*ITEM_COLUMNS).where(items.c.request_id == request_id, items.c.position > after)
    query = query.where(items.c.tenant == tenant.name).order_by(items.c.position)
    if status is not None:
        query = query.where(items.c.status == status)
    with tenant.database.read() as connection:
        return [Item(*row) for row in connection.execute(query.offset(offset).limit(limit))]


def item_pages(tenant: Tenant, request_id: int, status: int | None = None) -> Iterator[list[Item]]:
    """Yield all items in order, holding no connection in between."""
    after = -1
    while page := list_items(tenant, request_id, status, after=after):
        yield page
        after = page[-1].position


def count_items(tenant: Tenant, request_id: int) -> Counter[int]:
    """Count by status."""
    query = select(items.c.status, func.count()).filter_by(
        tenant=tenant.name, request_id=request_id
    )
    with tenant.database.read() as connection:
        rows = connection.execute(query.group_by(items.c.status))
        return Counter({row[0]: row[1] for row in rows})


def settle_items(job: Job, verdicts: Sequence[Verdict]) -> None:
    """Record verdicts on a job's items, together with the job's counts and problems."""
    if not verdicts:
        return

    one_item = update(items).where(
        items.c.request_id == job.id, items.c.position == bindparam("at")
    )
    rows = [
        {
            "at": verdict.position,
            "status": verdict.status,
            "result": verdict.result,
            "product_id": verdict.product_id,
            "message": verdict.message and verdict.message.replace("\0", ""),
            "error_code": verdict.error_code,
        }
        for verdict in verdicts
    ]
    with job.write() as connection:
        connection.execute(one_item, rows)
        job.count(Counter(map(_count_name, verdicts)))
        job.report(problem for verdict in verdicts for problem in verdict.problems)
        job.progress(get_job(job.tenant, job.id).done + len(verdicts))


def item_origin(position: int) -> Origin:
    return Origin(BODY_NAME, position + 1, "item")


def refusal(position: int, *problems: Problem) -> Verdict:
    message = in_words(problems)
    return Verdict(position, Status.FAILED, Result.REFUSED, None, message, 0, problems)


def in_words(problems: Sequence[Problem]) -> str | None:
    """Errors first. The item's place and SKU are left out, since they stand beside it."""
    ordered = sorted(problems, key=lambda problem: problem.warning)
    bare = (Problem(one.code, one.cause, one.remedy, one.field) for one in ordered)
    return " ".join(map(str, bare)) or None


def give_up_items(tenant: Tenant, request_id: int, reason: str) -> None:
    """Close what is still open in a request that has stopped."""
    message = Message(
        "%(reason)s This item was not confirmed in the shop, and can be sent again.", reason=reason
    )
    left = update(items).filter_by(tenant=tenant.name, request_id=request_id, status=Status.OPEN)
    with tenant.database.write() as connection:
        connection.execute(left.values(status=Status.RETRIABLE, message=message, error_code=0))


def reopen_items(tenant: Tenant, request_id: int) -> None:
    """Open again what was given up, for a request that is retried."""
    given_up = update(items).filter_by(
        tenant=tenant.name, request_id=request_id, status=Status.RETRIABLE, result=None
    )
    with tenant.database.write() as connection:
        reopened = given_up.values(status=Status.OPEN, message=None, error_code=None)
        if connection.execute(reopened).rowcount:
            request = update(requests).filter_by(id=request_id)
            connection.execute(request.values(retried=True, expires_at=deadline(tenant)))


def deadline(tenant: Tenant) -> datetime:
    return now() + timedelta(hours=tenant.settings.bulk.expire_after_hours)


def _count_name(verdict: Verdict) -> str:
    """Magento does not say whether it created, updated or deleted."""
    return verdict.result or "complete"
