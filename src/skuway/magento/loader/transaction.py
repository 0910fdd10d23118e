"""One batch in one transaction: first everything that can refuse a product, then the writes."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from skuway.magento.database.connection import Connection, RowRejected
from skuway.magento.loader import (
    admission,
    counts,
    deletion,
    entities,
    own_writes,
    renaming,
    snapshots,
)
from skuway.magento.loader.aspects import (
    bundles,
    carts,
    compounds,
    custom_options,
    downloads,
    fixed_taxes,
    gallery,
    links,
    relations,
    stock,
    stock_status,
    tier_prices,
    values,
    variants,
)
from skuway.magento.loader.aspects.placement import Placement
from skuway.magento.loader.aspects.urls import Urls
from skuway.magento.loader.batch import Batch, PendingProduct, located, refused
from skuway.magento.loader.context import Context
from skuway.magento.loader.draft import Deferred, Draft, Entity
from skuway.magento.loader.guesses import refuse_guesses
from skuway.magento.loader.references import References
from skuway.magento.loader.reindexing import request_reindex
from skuway.magento.salability import not_for_sale
from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.observation import OwnWrite
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Problem

BatchResults = list[Outcome | Deferred]


def write_drafts(
    context: Context, drafts: Sequence[Draft], may_wait_for: Callable[[str], bool], tries: int = 2
) -> BatchResults:
    """Write drafts of different SKUs. If the database rejects a row, find whose it is."""
    try:
        work = partial(_attempt, context, drafts, may_wait_for)
        settled, written = context.shop.transact(work, read_only=context.options.dry_run)
        if written and context.options.after_commit:
            context.options.after_commit(written)
        return settled
    except RowRejected as error:
        # Usually another writer has just taken a URL. A retry then refuses with that cause.
        if tries > 1:
            return write_drafts(context, drafts, may_wait_for, tries - 1)
        if len(drafts) == 1:
            problem = Problem(
                "rejected_by_database",
                Message("The shop's database refused it: %(error)s", error=error),
            )
            return [refused(drafts[0].change, [problem], None)]

    middle = len(drafts) // 2
    return [
        *write_drafts(context, drafts[:middle], may_wait_for),
        *write_drafts(context, drafts[middle:], may_wait_for),
    ]


def _attempt(
    context: Context,
    drafts: Sequence[Draft],
    may_wait_for: Callable[[str], bool],
    connection: Connection,
) -> tuple[BatchResults, list[OwnWrite]]:
    batch = Batch(context, connection, may_wait_for)
    entities.gather(batch, drafts)
    values.read(batch)
    admission.admit(batch)
    refuse_guesses(batch)
    compounds.complete(batch)

    with_urls = [product for product in batch.products if product.affects_urls]
    placement = Placement(batch, with_urls)
    urls = Urls(batch, placement, with_urls)
    references = References(batch)

    # Refusing one product can refuse others: its parent, or one that wanted its old URL.
    # So repeat until no more are refused.
    remaining = -1
    while remaining != len(batch.products):
        remaining = len(batch.products)
        values.refuse_duplicates(batch)
        references.refuse_bad_children()
        urls.refuse_taken()

    earlier = snapshots.before(batch)
    first_tries = counts.drop_stale(batch)
    _write(batch, placement, urls, references)
    settled = _conclude(batch, earlier)
    counts.record(batch, first_tries)
    return settled, own_writes.describe(batch)


def _write(batch: Batch, placement: Placement, urls: Urls, references: References) -> None:
    parents_of_deleted = deletion.write(batch)
    entities.write(batch)
    renaming.write(batch)

    # These three add to the values.
    gallery.write(batch)
    downloads.write(batch)
    urls.drop_stale_paths()
    values.write(batch)

    placement.write()
    urls.write()
    tier_prices.write(batch)
    fixed_taxes.write(batch)
    custom_options.write(batch)
    links.write(batch, references)
    variants.write(batch, references)
    bundles.write(batch, references)
    relations.write(batch)
    restocked_parents = stock.write(batch, parents_of_deleted)
    entities.write_option_flags(batch)
    stock_status.write(batch, parents_of_deleted | restocked_parents)

    if not batch.is_dry:
        entities.mark_updated(batch)
        carts.recollect(batch)
        request_reindex(batch, parents_of_deleted)


def _conclude(batch: Batch, earlier: dict[int, ProductChange]) -> BatchResults:
    written = snapshots.after(batch)
    results = dict.fromkeys(batch.deleted, Result.DELETED)
    results |= {product: _result(product) for product in batch.products}

    ids = [] if batch.is_dry else [product.id for product in batch.products]
    reasons = not_for_sale(batch.connection, batch.context.inventory, ids)

    outcomes, to_keep = {}, []
    for product, result in results.items():
        outcome = _outcome(product, result)
        outcome.not_for_sale = reasons.get(product.id, [])
        if result is not Result.UNCHANGED:
            outcome.earlier, outcome.written = earlier.get(product.id), written.get(product.id)
        outcomes[product] = outcome = _joined(product.draft.partial_outcome, outcome)
        if result is not Result.UNCHANGED:
            to_keep.append(outcome)

    options = batch.context.options
    if batch.is_dry:
        _record_dry_run(batch, outcomes)
    else:
        if options.keep_earlier and to_keep:
            options.keep_earlier(to_keep)
        if options.before_commit:
            options.before_commit()

    return batch.settled + [
        _links_left(product, outcome) if product.awaited_links else outcome
        for product, outcome in outcomes.items()
    ]


def _result(product: PendingProduct) -> Result:
    if product.entity is None:
        return Result.CREATED
    return Result.UPDATED if product.changed else Result.UNCHANGED


def _outcome(product: PendingProduct, result: Result) -> Outcome:
    change = product.change
    problems = located(change, product.warnings)
    return Outcome(
        change.sku,
        result,
        product.id,
        product.type_id,
        change.origin,
        problems,
        product.differences,
    )


def _joined(partial_outcome: Outcome | None, links: Outcome) -> Outcome:
    """Make one outcome of a change whose links were written after the rest of it."""
    if partial_outcome is None:
        return links

    whole = links if partial_outcome.result is Result.UNCHANGED else partial_outcome
    return replace(
        whole,
        problems=partial_outcome.problems + links.problems,
        differences=partial_outcome.differences + links.differences,
        written=links.written or partial_outcome.written,
        not_for_sale=links.not_for_sale,
    )


def _links_left(product: PendingProduct, partial_outcome: Outcome) -> Deferred:
    change = product.change
    links = {kind: members for kind, members in change.links.items() if kind != "associated"}
    rest = ProductChange(change.sku, links=links, must_exist=True, origin=change.origin)
    draft = Draft(
        product.draft.key, rest, mentions=product.draft.mentions, partial_outcome=partial_outcome
    )
    return Deferred(draft, frozenset())


def _record_dry_run(batch: Batch, outcomes: dict[PendingProduct, Outcome]) -> None:
    simulated = batch.context.simulated.entities
    for product, outcome in outcomes.items():
        if outcome.result is Result.DELETED:
            simulated[product.draft.key] = None
        elif "type_id" in product.changed or "attribute_set" in product.changed:
            entity = Entity(product.id, product.sku, product.type_id, product.set_id)
            simulated[product.draft.key] = entity
        if product.id < 0:
            outcome.product_id = None
