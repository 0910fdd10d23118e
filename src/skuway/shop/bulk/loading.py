"""Writing a request's changes with the loader, and giving each item its status."""

import time
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from skuway.magento.loader import LoadOptions, load
from skuway.magento.metadata import read_structure
from skuway.magento.shop import Shop, open_shop
from skuway.product.change import ProductChange
from skuway.product.outcome import Outcome, Result
from skuway.runtime.jobs.job import Job
from skuway.shop.bulk.changes import open_changes
from skuway.shop.bulk.items import Status, Verdict, in_words, refusal, settle_items
from skuway.shop.bulk.records import BulkRequest
from skuway.shop.pipelines.load_options import load_options

SETTLE_ITEMS = 2000
SETTLE_SECONDS = 0.5


class Progress(Struct):
    """The job's checkpoint."""

    has_written: bool = False


def load_directly(job: Job, request: BulkRequest) -> None:
    with open_shop(job.tenant.shop_url) as shop:
        structure = read_structure(shop)
        changes = (change for _, change in open_changes(job.tenant, request, structure))
        load_items(job, shop, changes, load_options(job, shop, job.check_owner, structure))


def load_items(
    job: Job, shop: Shop, changes: Iterable[ProductChange], options: LoadOptions
) -> None:
    """Each change has its item as its origin. An item is settled only after the shop's commit."""
    is_repeat = (job.checkpoint(Progress) or Progress()).has_written
    job.save_checkpoint(Progress(has_written=True))

    verdicts: list[Verdict] = []
    settled_at = time.monotonic()
    try:
        for outcome in load(shop, changes, options):
            verdicts.append(_verdict(outcome, is_repeat=is_repeat))
            if len(verdicts) >= SETTLE_ITEMS or time.monotonic() > settled_at + SETTLE_SECONDS:
                settle_items(job, verdicts)
                verdicts, settled_at = [], time.monotonic()
    finally:
        settle_items(job, verdicts)


def _verdict(outcome: Outcome, *, is_repeat: bool) -> Verdict:
    assert outcome.origin
    assert outcome.origin.row
    position, problems = outcome.origin.row - 1, outcome.problems

    if outcome.result is Result.REFUSED:
        return refusal(position, *problems)
    # Magento fails the deletion of an unknown SKU. On a repeat, we may have deleted it ourselves.
    if problems and not is_repeat and problems[0].code == "unknown_sku":
        return refusal(position, replace(problems[0], warning=False))

    message = in_words(problems) if problems else None
    return Verdict(
        position, Status.COMPLETE, outcome.result, outcome.product_id, message, None, problems
    )
