"""Bulk requests as people and programs read them."""

from datetime import datetime
from enum import IntEnum
from typing import Any

from msgspec import Struct, convert
from sqlalchemy import ColumnElement, Select, func, select

from skuway.importer.bulk.decision import Topic, Way
from skuway.importer.bulk.tables import requests
from skuway.importer.pipelines.tables import pipelines
from skuway.product.message import Message
from skuway.product.problem import NotFound, Problem
from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.storage.installation import Tenant


class UserType(IntEnum):
    """Magento's numbers."""

    INTEGRATION = 1
    ADMIN = 2


class BulkRequest(Struct):
    job_id: int
    uuid: str
    method: str
    store: str | None
    """The store code in its address; None for the default store view."""
    topic: Topic
    way: Way
    size: int
    body: str
    """The digest of the stored file that holds its items, one a line."""
    state: State
    reason: str | None
    """Why it waits or has stopped."""
    retried: bool
    pipeline_id: int | None
    actor: str
    user_type: UserType
    user_id: int
    created_at: datetime
    expires_at: datetime
    ended_at: datetime | None


def get_request(tenant: Tenant, uuid: str) -> BulkRequest:
    found = uuid.isprintable() and _read(tenant, _query(tenant, requests.c.uuid == uuid.lower()))
    if not found:
        raise NotFound(
            Problem("unknown_bulk", Message("There is no bulk request %(uuid)s.", uuid=uuid))
        )
    return found[0]


def request_of_job(tenant: Tenant, job_id: int) -> BulkRequest:
    found = _read(tenant, _query(tenant, requests.c.id == job_id))
    if not found:
        raise NotFound(
            Problem("unknown_bulk", Message("Job %(job_id)s is no bulk request.", job_id=job_id))
        )
    return found[0]


def list_requests(tenant: Tenant, *, offset: int = 0, limit: int = 50) -> list[BulkRequest]:
    """Return the newest first."""
    return _read(tenant, _query(tenant).order_by(requests.c.id.desc()).offset(offset).limit(limit))


def count_requests(tenant: Tenant) -> int:
    query = select(func.count()).where(requests.c.tenant == tenant.name)
    with tenant.database.read() as connection:
        return connection.execute(query).scalar_one()


def _query(tenant: Tenant, *conditions: ColumnElement[bool]) -> Select[Any]:
    return (
        select(requests, requests.c.id.label("job_id"), pipelines.c.id.label("pipeline_id"))
        .add_columns(jobs.c.state, jobs.c.reason, jobs.c.actor, jobs.c.created_at, jobs.c.ended_at)
        .select_from(requests.join(jobs).outerjoin(pipelines))
        .where(requests.c.tenant == tenant.name, *conditions)
    )


def _read(tenant: Tenant, query: Select[Any]) -> list[BulkRequest]:
    with tenant.database.read() as connection:
        return [
            convert(row, BulkRequest, from_attributes=True) for row in connection.execute(query)
        ]
