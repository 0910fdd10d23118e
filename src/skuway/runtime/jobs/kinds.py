"""Declaring a kind of job, and putting one in its lane."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from sqlalchemy import select

from skuway.product.encoding import to_json
from skuway.product.secrets import without_secrets
from skuway.runtime.jobs.job import Job, attach_file
from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.storage.database import dialect_insert
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now, storable

Payload = TypeVar("Payload")
Handler = Callable[[Job, Payload], None]

SYSTEM = "skuway"
"""The actor of work that no person asked for."""


@dataclass(frozen=True)
class JobKind(Generic[Payload]):
    name: str
    payload: type[Payload]
    lane: str
    handler: Handler[Payload]
    clean_up: Handler[Payload] | None

    def enqueue(
        self,
        tenant: Tenant,
        payload: Payload,
        *,
        title: str,
        actor: str = SYSTEM,
        key: str | None = None,
        merge: bool = False,
        lane: str | None = None,
        files: Mapping[str, StoredFile] | None = None,
        not_before: datetime | None = None,
        is_urgent: bool = False,
    ) -> int:
        """Add a job in the open transaction, if there is one, and return its id.

        With `key`, a job of this kind and key that has not ended is returned instead. With
        `merge`, so is one with the same payload that has not started: it will see what the
        caller commits. Until `not_before`, later jobs of its lane pass it. An urgent job passes
        those of its lane that are not, unless they are running.
        """
        same = {"tenant": tenant.name, "kind": self.name, "ended_at": None}
        work = {"lane": lane or self.lane, "payload": to_json(payload).decode()}
        row = {
            **same,
            **work,
            "key": key,
            "title": storable(without_secrets(title)),
            "actor": actor,
            "state": State.QUEUED,
            "cleans_up": self.clean_up is not None,
            "created_at": now(),
            "due_at": not_before or now(),
            "scheduled_for": not_before,
            "aside": not_before is not None,
            "is_urgent": is_urgent,
        }
        unstarted = select(jobs.c.id).filter_by(
            **same, **work, attempts=0, ending=None, scheduled_for=not_before
        )

        with tenant.database.write() as connection:
            # The shared lock keeps that job from starting before the caller has committed.
            job_id = connection.scalar(unstarted.with_for_update(read=True)) if merge else None
            insertion = dialect_insert(connection, jobs).values(row).on_conflict_do_nothing()
            while job_id is None:
                job_id = key and connection.scalar(select(jobs.c.id).filter_by(**same, key=key))
                job_id = job_id or connection.scalar(insertion.returning(jobs.c.id))

            for name, file in (files or {}).items():
                attach_file(tenant, job_id, name, file)
            tenant.database.after_commit(tenant.installation.new_work.set)
        return int(job_id)


KINDS: dict[str, JobKind[Any]] = {}


def job_kind(
    name: str, payload: type[Payload], *, lane: str, clean_up: Handler[Payload] | None = None
) -> Callable[[Handler[Payload]], JobKind[Payload]]:
    """Declare a handler. It may be run again at any point, so it must be idempotent.

    A tenant's jobs in one lane run one at a time, oldest first. `clean_up` runs before a
    job ends as failed or cancelled, and is retried through outages as the handler is.
    """

    def declare(handler: Handler[Payload]) -> JobKind[Payload]:
        KINDS[name] = JobKind(name, payload, lane, handler, clean_up)
        return KINDS[name]

    return declare
