"""Reading the shop's products into the hub as live. Nothing is sent to the shop."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.writing import Catalog
from skuway.hub.drift.findings import forget
from skuway.hub.drift.pairs import Pair, Sides, open_sides
from skuway.magento.reader import count_products
from skuway.product.change import Action, ProductChange
from skuway.product.problem import Problem
from skuway.runtime.jobs.job import Job

KEPT = "kept"


class _Progress(Struct):
    last_id: int = 0
    done: int = 0


def pull_shop(job: Job) -> None:
    progress = job.checkpoint(_Progress) or _Progress()
    cause = Cause(Kind.PULL, job.actor, job.id)

    with open_sides(job.tenant) as sides:
        catalog = Catalog(job.tenant, sides.structure)
        job.progress(progress.done, count_products(sides.shop))

        for stretch in sides.of_the_shop(progress.last_id):
            with job.write():
                pairs = settled_only(job, sides, stretch.pairs)
                changes = [whole(pair) for pair in pairs]
                report(job, catalog.record_live(changes, cause, places(sides, pairs)))
                job.report(stretch.repeated)
                forget(job.tenant, [pair.key for pair in pairs])

                done = progress.done + len(stretch.pairs) + len(stretch.repeated)
                progress = _Progress(stretch.last_id, done)
                job.save_checkpoint(progress)
                job.progress(done)


def whole(pair: Pair) -> ProductChange:
    """Return the change after which the hub holds just what the shop has."""
    if pair.theirs:
        return replace(pair.theirs.change, action=Action.REPLACE)
    return ProductChange(pair.key, Action.DELETE)


def places(sides: Sides, pairs: list[Pair]) -> dict[str, tuple[int, str | None]]:
    return {key: (theirs.id, sides.url(theirs)) for key, _, theirs in pairs if theirs}


def settled_only(job: Job, sides: Sides, pairs: list[Pair]) -> list[Pair]:
    """Leave out, and report, the products that hold a change which the shop has not taken."""
    settled = sides.still_current([pair for pair in pairs if pair.is_settled])
    if len(settled) < len(pairs):
        keys = {pair.key for pair in settled}
        job.report(_kept(pair) for pair in pairs if pair.key not in keys)
        job.count({KEPT: len(pairs) - len(settled)})
    return settled


def report(job: Job, results: list[Saved]) -> None:
    job.count(Counter(saved.result for saved in results))
    job.report(problem for saved in results for problem in saved.problems)


def _kept(pair: Pair) -> Problem:
    return Problem(
        "unpublished_change",
        "The hub has a change to this product that is not live, and keeps it.",
        "Try again once it is live.",
        sku=pair.ours.document.sku if pair.ours else pair.key,
        warning=True,
    )
