"""Undoing a supplier file, a grid save or a bulk action. The export takes it on to the shop."""

from sqlalchemy import ColumnElement, and_, distinct, func, select

from skuway.hub.catalog.batch import Batch, Sending
from skuway.hub.catalog.history import versions_by_job
from skuway.hub.catalog.proposals import withdraw_proposals
from skuway.hub.catalog.records import Cause, Kind, Saved, Version
from skuway.hub.catalog.tables import proposals, versions, waiting
from skuway.hub.catalog.waiting import forget_waiting
from skuway.hub.catalog.writing import Catalog
from skuway.hub.editing.edits import cause_of
from skuway.hub.follow.catching_up import ShopView
from skuway.product.change import sku_key
from skuway.product.fields import flatten
from skuway.product.netting import Write
from skuway.product.outcome import Result
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.storage.installation import Tenant
from skuway.undo.plan import Plan, plan_undo, tally

# The other kinds only record the shop's values or resend the hub's: nothing to undo.
_UNDONE_KINDS = (Kind.FILE, Kind.EDIT, Kind.BULK_ACTION, Kind.RESTORE, Kind.UNDO)


def changed_the_catalog(tenant: Tenant, job_id: int) -> bool:
    with tenant.database.read() as connection:
        any_version = select(versions.c.version).where(_made_by(tenant, job_id)).exists()
        any_waiting = select(waiting.c.id).filter_by(tenant=tenant.name, job_id=job_id).exists()
        any_held = select(proposals.c.id).filter_by(tenant=tenant.name, job_id=job_id).exists()
        return bool(connection.scalar(select(any_version | any_waiting | any_held)))


@job_kind("undo", int, lane="undo")
def undo_in_hub(job: Job, undone: int) -> None:
    tenant, catalog = job.tenant, Catalog(job.tenant)
    cause = cause_of(job, Kind.UNDO)
    with job.write():
        # What the file left waiting must not come in after it was undone.
        if withdrawn := forget_waiting(tenant, undone) + withdraw_proposals(tenant, job_id=undone):
            job.count({"withdrawn": withdrawn})
            job.save_checkpoint(("", 0))

    with tenant.database.read() as connection:
        counting = select(func.count(distinct(versions.c.sku_key))).where(_made_by(tenant, undone))
        total = connection.scalar(counting)

    last_key, done = job.checkpoint(tuple[str, int]) or ("", 0)
    with ShopView(catalog) as view:
        for made in versions_by_job(tenant, undone, after=last_key):
            skus = [versions_of_one[0].sku for versions_of_one in made]
            view.refresh(skus)
            with job.write(), catalog.batch(skus) as batch:
                plans = [_plan(batch, versions_of_one) for versions_of_one in made]
                saved = [
                    _take_back(catalog, batch, plan, cause, versions_of_one[0].cause.kind)
                    for plan, versions_of_one in zip(plans, made, strict=True)
                    if plan.change
                ]

                job.report(problem for plan in plans for problem in plan.kept)
                job.report(problem for one in saved for problem in one.problems)
                job.count(tally(plans, ((one.sku, one.result) for one in saved)))
                done += len(made)
                job.progress(done, total)
                job.save_checkpoint((sku_key(skus[-1]), done))


def _made_by(tenant: Tenant, job_id: int) -> ColumnElement[bool]:
    return and_(
        versions.c.tenant == tenant.name,
        versions.c.job_id == job_id,
        versions.c.kind.in_(_UNDONE_KINDS),
    )


def _plan(batch: Batch, made: list[Version]) -> Plan:
    writes = [
        Write(
            None if version.result is Result.CREATED else version.before,
            None if version.result is Result.DELETED else version.after,
        )
        for version in made
    ]
    return plan_undo(made[0].sku, writes, batch.present(sku_key(made[0].sku)))


def _take_back(catalog: Catalog, batch: Batch, plan: Plan, cause: Cause, undone: Kind) -> Saved:
    assert plan.change
    exists = batch.present(sku_key(plan.sku)) is not None
    change = catalog.validated(batch, plan.change if exists else catalog.recreatable(plan.change))
    if isinstance(change, Saved):
        return change

    fields = flatten(change)
    sending = Sending(by_person=undone is not Kind.FILE, only_if_unchanged=fields)
    saved = batch.apply(change, cause, sending)
    if saved.product and saved.result is Result.UPDATED and undone is Kind.FILE:
        # A corrected file repeats most of these values, and they must be written again.
        notes = saved.product.notes
        notes.unapplied = sorted({*notes.unapplied, *fields})
        notes.disabled_by_undo |= plan.effect == "disabled"
    return saved
