"""A job whose work a command does itself, so that it is tracked and can be undone."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.attempts import claim_job, finish_job
from skuway.runtime.jobs.failures import describe
from skuway.runtime.jobs.job import Interrupted, Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.presence import Presence
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.tenant_shop import cleaning_caches_once


@job_kind("import", str, lane="import")
def direct_import(job: Job, _token: str) -> None:
    """A worker gets this job only if the command that was doing it has died."""
    raise Refused(
        Problem(
            "import_stopped",
            Message("The import was stopped before its end."),
            Message("Run it again."),
        )
    )


@contextmanager
def recorded_import(tenant: Tenant, title: str, actor: str) -> Iterator[Job]:
    token = uuid.uuid4().hex
    with Presence(tenant.installation) as presence:
        with tenant.database.write():
            job_id = direct_import.enqueue(tenant, token, title=title, actor=actor, lane=token)
            row = claim_job(tenant, job_id, presence.id)
        assert row, "The job is first in a lane of its own."

        job = Job(tenant, row, presence.stopping)
        try:
            with cleaning_caches_once(tenant, job.id):
                yield job
        except Interrupted:
            finish_job(job, Message("The import was cancelled."))
            raise Refused(
                Problem("import_stopped", Message("Job %(id)s was cancelled.", id=job.id))
            ) from None
        except Exception as error:
            finish_job(job, describe(error))
            raise
        finish_job(job, None)
