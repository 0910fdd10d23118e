"""Taking back what a job changed, in the hub's catalog or straight in the shop."""

from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.control import is_undone, mark_undone
from skuway.runtime.jobs.records import JobRecord, get_job
from skuway.runtime.storage.installation import Tenant
from skuway.undo.in_hub import changed_the_catalog, undo_in_hub
from skuway.undo.in_shop import loaded_shop, undo_in_shop


def can_undo(tenant: Tenant, job: JobRecord) -> bool:
    return bool(job.ended_at) and not is_undone(job) and _has_changes(tenant, job.id)


def _has_changes(tenant: Tenant, job_id: int) -> bool:
    return bool(changed_the_catalog(tenant, job_id) or loaded_shop(tenant, job_id))


def start_undo(tenant: Tenant, job_id: int, actor: str) -> int:
    """Queue the job that takes back another, and return its id."""
    job = get_job(tenant, job_id)
    if not job.ended_at:
        remedy = Message("Let it end, or cancel it, and then undo it.")
        raise Refused(
            Problem(
                "cannot_undo",
                Message("Job %(job_id)s is %(state)s.", job_id=job_id, state=Message(job.state)),
                remedy,
            )
        )
    if not job.undone_by and not _has_changes(tenant, job_id):
        raise Refused(
            Problem(
                "cannot_undo",
                Message(
                    "Job %(job_id)s has changed no product, or kept no earlier values.",
                    job_id=job_id,
                ),
                Message(
                    "Undo the supplier file, grid save, bulk action, import or bulk request itself."
                ),
            )
        )

    # A lane for each shop, so that an undo which waits for one shop blocks no other.
    loaded = loaded_shop(tenant, job_id)
    kind, lane = (undo_in_shop, f"undo in {loaded.shop}") if loaded else (undo_in_hub, None)
    title = Message("Undo job %(job_id)s", job_id=job_id)
    with tenant.database.write():
        undo_id = kind.enqueue(tenant, job_id, title=title, actor=actor, key=str(job_id), lane=lane)
        mark_undone(tenant, job_id, undo_id)
    return undo_id
