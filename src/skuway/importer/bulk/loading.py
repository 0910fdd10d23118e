"""Writing a request's changes with the loader, and giving each item its status."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from skuway.importer.bulk.changes import open_changes
from skuway.importer.bulk.items import Status, Verdict, in_words, refusal, settle_items
from skuway.importer.bulk.records import BulkRequest
from skuway.importer.pipelines.ledger import Ledger
from skuway.importer.pipelines.load_options import load_options, noting_writes
from skuway.importer.pipelines.overtaking import without_overtaken
from skuway.importer.pipelines.settling import record_in_batches
from skuway.magento.destination import Destination, LoadOptions, NotForSaleTally, open_destination
from skuway.product.change import ProductChange
from skuway.product.outcome import Outcome, Result
from skuway.runtime.jobs.job import Job


class Progress(Struct):
    """The job's checkpoint."""

    has_written: bool = False


def load_directly(job: Job, request: BulkRequest) -> None:
    with open_destination(job.tenant.shop) as shop:
        structure = shop.read_structure()
        changes = (change for _, change in open_changes(job.tenant, request, structure))
        load_items(job, shop, changes, load_options(job, shop, job.check_owner, structure))


def load_items(
    job: Job, shop: Destination, changes: Iterable[ProductChange], options: LoadOptions
) -> None:
    """Each change has its item as its origin. An item is settled only after the shop's commit."""
    is_repeat = (job.checkpoint(Progress) or Progress()).has_written
    job.save_checkpoint(Progress(has_written=True))

    ledger, tally = Ledger(job), NotForSaleTally()

    def settle(outcomes: list[Outcome]) -> None:
        verdicts = [
            _verdict(ledger.with_first_result(one), is_repeat=is_repeat) for one in outcomes
        ]
        for outcome in outcomes:
            tally.add(outcome)
        with ledger.job.write():
            ledger.uncount_unlinked(outcome.origin for outcome in outcomes)
            ledger.count_not_for_sale(outcomes)
            settle_items(ledger.job, verdicts)

    changes = without_overtaken(job, shop, changes)
    outcomes = shop.load(changes, noting_writes(options, ledger))
    record_in_batches(outcomes, settle)
    ledger.correct_not_for_sale(shop.count_not_for_sale(tally, options.structure).products)
    ledger.clear()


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
