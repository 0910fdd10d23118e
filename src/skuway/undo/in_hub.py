"""Undoing a supplier file, a grid save or a bulk action. The export takes it on to the shop."""

from sqlalchemy import ColumnElement, and_, distinct, func, select

from skuway.hub.catalog.history import versions_by_job
from skuway.hub.catalog.records import Cause, Kind, Version
from skuway.hub.catalog.rows import get_products, lock_catalog
from skuway.hub.catalog.tables import versions, waiting
from skuway.hub.catalog.waiting import forget_waiting
from skuway.hub.catalog.writing import Catalog
from skuway.product.change import sku_key
from skuway.product.outcome import Result
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.undo.plan import Plan, Step, plan_undo, tally

# The other kinds record what the shop holds, or send again what the hub does.
_UNDONE_KINDS = (Kind.FILE, Kind.EDIT, Kind.BULK_ACTION, Kind.RESTORE, Kind.UNDO)


def changed_the_catalog(tenant: Tenant, job_id: int) -> bool:
    with tenant.database.read() as connection:
        any_version = select(versions.c.version).where(_made_by(tenant, job_id)).exists()
        any_waiting = select(waiting.c.id).filter_by(tenant=tenant.name, job_id=job_id).exists()
        return bool(connection.scalar(select(any_version | any_waiting)))


@job_kind("undo", int, lane="undo")
def undo_in_hub(job: Job, undone: int) -> None:
    tenant, catalog = job.tenant, Catalog(job.tenant)
    cause = Cause(Kind.UNDO, job.actor, job.id)
    with job.write():
        # The file's products that wait for a mapping must not come in after it was undone.
        if withdrawn := forget_waiting(tenant, undone):
            job.count({"withdrawn": withdrawn})
            job.save_checkpoint(("", 0))

    with tenant.database.read() as connection:
        counting = select(func.count(distinct(versions.c.sku_key))).where(_made_by(tenant, undone))
        total = connection.scalar(counting)

    last_key, done = job.checkpoint(tuple[str, int]) or ("", 0)
    for batch in versions_by_job(tenant, undone, after=last_key):
        with job.write() as connection:
            lock_catalog(connection, tenant)
            plans = _plans(tenant, batch)
            saved = catalog.save([plan.change for plan in plans if plan.change], cause)

            job.report(problem for plan in plans for problem in plan.kept)
            job.report(problem for one in saved for problem in one.problems)
            job.count(tally(plans, ((one.sku, one.result) for one in saved)))
            done += len(batch)
            job.progress(done, total)
            job.save_checkpoint((sku_key(batch[-1][0].sku), done))


def _made_by(tenant: Tenant, job_id: int) -> ColumnElement[bool]:
    return and_(
        versions.c.tenant == tenant.name,
        versions.c.job_id == job_id,
        versions.c.kind.in_(_UNDONE_KINDS),
    )


def _plans(tenant: Tenant, batch: list[list[Version]]) -> list[Plan]:
    products = get_products(tenant, [made[0].sku for made in batch])
    plans = []
    for made in batch:
        product = products[sku_key(made[0].sku)]
        steps = [
            Step(
                None if version.result is Result.CREATED else version.before,
                None if version.result is Result.DELETED else version.after,
            )
            for version in made
        ]
        plans.append(plan_undo(made[0].sku, steps, None if product.deleted else product.document))
    return plans
