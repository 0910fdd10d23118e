"""Looking for drift: first through the shop's products, then for those that it lacks."""

from collections.abc import Iterator

from msgspec import Struct
from sqlalchemy import select

from skuway.hub.catalog.records import State
from skuway.hub.catalog.rows import BATCH, batches
from skuway.hub.catalog.tables import products
from skuway.hub.drift.comparison import Comparison
from skuway.hub.drift.findings import forget_older, replace_findings
from skuway.hub.drift.pairs import Pair, Sides, open_sides
from skuway.magento.reader import count_products, find_products
from skuway.product.change import sku_key
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.job import Job

COMPARED, DRIFTED, NOT_LIVE = "compared", "drifted", "not_live"


class _Progress(Struct):
    last_id: int = 0
    done: int = 0
    last_key: str = ""


def check_shop(job: Job) -> None:
    progress = job.checkpoint(_Progress) or _Progress()

    with open_sides(job.tenant) as sides:
        comparison = Comparison(sides)
        job.progress(progress.done, count_products(sides.shop))

        for stretch in sides.of_the_shop(progress.last_id):
            progress.last_id = stretch.last_id
            progress.done += len(stretch.pairs) + len(stretch.repeated)
            _look_at(job, sides, comparison, stretch.pairs, progress)
            job.report(stretch.repeated)

        for skus in _live_skus(job.tenant, progress.last_key):
            progress.last_key = list(skus)[-1]
            present = find_products(sides.shop, skus.values())
            if absent := [sku for key, sku in skus.items() if key not in present]:
                _look_at(job, sides, comparison, sides.of_skus(absent), progress)

    with job.write():
        forget_older(job.tenant, job.id)


def check_products(job: Job, skus: list[str]) -> None:
    with open_sides(job.tenant) as sides:
        comparison = Comparison(sides)
        for some in batches(skus):
            _look_at(job, sides, comparison, sides.of_skus(some), None)


def _look_at(
    job: Job, sides: Sides, comparison: Comparison, pairs: list[Pair], progress: _Progress | None
) -> None:
    known = [pair for pair in pairs if pair.ours or pair.theirs]
    settled = [pair for pair in known if pair.is_settled]
    found = comparison.drift(settled)

    with job.write():
        if found:
            # What was published meanwhile is no drift.
            current = {pair.key for pair in sides.still_current(settled)}
            found = [drift for drift in found if sku_key(drift.sku) in current]
        replace_findings(job.tenant, job.id, [pair.key for pair in pairs], found)
        job.count(
            {COMPARED: len(settled), DRIFTED: len(found), NOT_LIVE: len(known) - len(settled)}
        )
        if progress:
            job.save_checkpoint(progress)
            job.progress(progress.done)


def _live_skus(tenant: Tenant, after_key: str) -> Iterator[dict[str, str]]:
    """Yield SKUs by `sku_key`, a batch at a time."""
    query = select(products.c.sku_key, products.c.sku, products.c.state, products.c.deleted)
    query = query.filter_by(tenant=tenant.name).order_by(products.c.sku_key).limit(BATCH)
    while True:
        with tenant.database.read() as connection:
            rows = connection.execute(query.where(products.c.sku_key > after_key)).all()
        if not rows:
            return
        live = {key: sku for key, sku, state, gone in rows if state == State.LIVE and not gone}
        if live:
            yield live
        after_key = rows[-1].sku_key
