"""A person's edit of the shop's structure: written at once, then recorded as a finished job."""

import threading
import uuid

from msgspec import Struct

from skuway.hub.catalog.structure import freshest_structure, reaches_shop
from skuway.magento.destination import Destination, LoadOptions, open_destination
from skuway.product.message import Message
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Structure
from skuway.product.structure_change import StructureChange
from skuway.product.structure_details import NO_SHOP
from skuway.runtime.jobs.attempts import claim_job, finish_job
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.storage.installation import Tenant


class Edited(Struct):
    id: int | None
    """The category's or the option's, where the edit was of one."""
    job_id: int | None
    """The finished job that records it. Null if the shop already was as asked."""


@job_kind("structure_edit", str, lane="structure-edit")
def structure_edit(job: Job, _token: str) -> None:
    """No worker gets one: it is finished in the transaction that makes it."""


def require_shop(tenant: Tenant) -> None:
    if not reaches_shop(tenant):
        cause = Message("This hub runs apart from the shop, and cannot change its structure.")
        remedy = Message("Edit categories and options on the shop's side, or set shop.database.")
        raise Refused(Problem(NO_SHOP, cause, remedy))


def editable_shop(tenant: Tenant) -> Destination:
    require_shop(tenant)
    return open_destination(tenant.shop)


def write_edit(
    tenant: Tenant, change: StructureChange, title: str, actor: str
) -> tuple[int | None, Structure]:
    """Return the job's id and the new structure. A refused edit raises, and leaves no job."""
    with editable_shop(tenant) as shop:
        [outcome], structure = shop.write_structure([change], LoadOptions())
    if outcome.result is Result.REFUSED:
        raise Refused(next(problem for problem in outcome.problems if not problem.warning))

    job_id = None if outcome.result is Result.UNCHANGED else _record(tenant, outcome, title, actor)
    freshest_structure(tenant)
    return job_id, structure


def _record(tenant: Tenant, outcome: Outcome, title: str, actor: str) -> int:
    token = uuid.uuid4().hex
    with tenant.database.write():
        job_id = structure_edit.enqueue(tenant, token, title=title, actor=actor, lane=token)
        row = claim_job(tenant, job_id, token)
        assert row, "The job is first in a lane of its own."
        job = Job(tenant, row, threading.Event())
        job.count({outcome.result: 1})
        job.report(outcome.problems)
        finish_job(job, None)
    return job_id
