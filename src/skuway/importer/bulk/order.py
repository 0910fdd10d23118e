"""Operations on one SKU apply in the order sent.

The queue runs requests one at a time, oldest first. Only a paused pipeline and a retry
disturb that, and each has its rule here.
"""

from sqlalchemy import and_, or_, select

from skuway.importer.bulk.decision import Way
from skuway.importer.bulk.items import Status, item_origin, refusal, settle_items
from skuway.importer.bulk.tables import items, requests
from skuway.importer.pipelines.definitions import LANE
from skuway.importer.pipelines.overtaking import overtaken
from skuway.importer.pipelines.running import LOOK_AGAIN_SECONDS
from skuway.product.message import Message
from skuway.runtime.jobs.job import Job, Wait
from skuway.runtime.jobs.tables import jobs

_ours = items.alias("ours")
_theirs = items.alias("theirs")
_SAME_SKU = and_(_theirs.c.tenant == _ours.c.tenant, _theirs.c.sku_key == _ours.c.sku_key)


def wait_for_earlier_requests(job: Job) -> None:
    """A request passes paused ones, unless it shares a SKU with their open items."""
    passed = select(jobs.c.id).filter_by(tenant=job.tenant.name, lane=LANE, ended_at=None)
    with job.tenant.database.read() as connection:
        earlier = connection.scalars(passed.where(jobs.c.id < job.id)).all()
        if not earlier:
            return

        shared = connection.execute(
            select(_ours.c.sku, _theirs.c.request_id)
            .join(_theirs, _SAME_SKU)
            .where(_ours.c.request_id == job.id, _ours.c.status == Status.OPEN)
            .where(_theirs.c.request_id.in_(earlier), _theirs.c.status == Status.OPEN)
            .limit(1)
        ).first()

    if shared:
        reason = Message(
            "Job %(request_id)s has an earlier change to the SKU %(sku)s.",
            request_id=shared.request_id,
            sku=shared.sku,
        )
        raise Wait(reason, LOOK_AGAIN_SECONDS, aside=True)


def refuse_overtaken_items(job: Job) -> None:
    """A retried item is never written over what a later request has done to its SKU."""
    may_be_with_magento = (
        select(requests.c.id)
        .join(jobs)
        .where(requests.c.way == Way.FORWARDED, jobs.c.ended_at.is_(None), jobs.c.attempts > 0)
    )
    applied = or_(
        _theirs.c.status == Status.COMPLETE,
        and_(_theirs.c.status == Status.OPEN, _theirs.c.request_id.in_(may_be_with_magento)),
    )
    overtaking = select(_theirs.c.position).where(_SAME_SKU, _theirs.c.request_id > job.id, applied)
    passed = select(_ours.c.position, _ours.c.sku).where(
        _ours.c.request_id == job.id, _ours.c.status == Status.OPEN, overtaking.exists()
    )
    with job.tenant.database.read() as connection:
        rows = connection.execute(passed).all()

    settle_items(job, [refusal(at, overtaken(sku, item_origin(at))) for at, sku in rows])
