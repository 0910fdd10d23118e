"""One attempt at a batch: read it into a mirror, load it there, and send the difference."""

import dataclasses
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from skuway.magento import loader
from skuway.magento.load_options import LoadOptions
from skuway.magento.rest import gallery
from skuway.magento.rest.api import Json
from skuway.magento.rest.mirror import Mirror
from skuway.magento.rest.payloads import listed
from skuway.magento.rest.plan import Plan
from skuway.magento.rest.product_writer import ProductWriter
from skuway.magento.rest.reservations import refusing_reserved_rename
from skuway.magento.rest.sending import Sender, Write
from skuway.magento.rest.states import State, read_states
from skuway.product.change import ProductChange
from skuway.product.not_for_sale import NotForSale
from skuway.product.observation import OwnWrite
from skuway.product.outcome import Outcome, Result
from skuway.product.skus import shop_key
from skuway.product.stored_images import mark_in_name
from skuway.product.structure import Store

UNKNOWABLE = (NotForSale.NOT_VISIBLE, NotForSale.NO_SALABLE_PARENT, NotForSale.STRANDED)
"""The API shows neither a product's parents nor the stock index."""


class Batch:
    def __init__(
        self,
        mirror: Mirror,
        views: list[Store],
        changes: Sequence[ProductChange],
        options: LoadOptions,
    ) -> None:
        """The mirror holds what the changes name. No two of them have one SKU."""
        self._mirror = mirror
        self._views = views
        self._changes = {
            shop_key(one.sku): refusing_reserved_rename(mirror, one) for one in changes
        }
        self._options = options
        self._contents: dict[str, dict[str, str]] = {}

    def write(self) -> list[Write]:
        mirror, options = self._mirror, self._options
        renamed = (shop_key(one.new_sku) for one in self._changes.values() if one.new_sku)
        held = [
            mirror.products[key] for key in (*self._changes, *renamed) if key in mirror.products
        ]
        self._read_unknown_images()
        before = read_states(mirror, [one.id for one in held])

        own_writes: list[OwnWrite] = []
        in_mirror = for_mirror(mirror, options)
        in_mirror = dataclasses.replace(in_mirror, after_commit=own_writes.extend)
        outcomes = list(loader.load(mirror.shop, self._changes.values(), in_mirror))
        changed = (Result.CREATED, Result.UPDATED)
        after = read_states(mirror, [o.product_id or 0 for o in outcomes if o.result in changed])

        writes = [self._planned(without_unknowable(one), before, after) for one in outcomes]
        due = [one for one in writes if one.writer or one.deletes]
        if options.keep_earlier and due:
            options.keep_earlier(list(self._for_undo(due)))

        ids = {key: one.id for key, one in mirror.products.items()}
        try:
            Sender(mirror.fetcher.api, ids, self._before_write).send(due)
        finally:
            written = {one.key for one in due if one.has_written}
            if options.after_commit and written:
                options.after_commit([o for o in own_writes if shop_key(o.values.sku) in written])
        return writes

    def _before_write(self) -> None:
        if self._options.before_commit:
            self._options.before_commit()

    def _read_unknown_images(self) -> None:
        """Images are told apart by content, which only the names of our own files give away."""
        keys = [
            key for key, change in self._changes.items() if may_repeat_images(self._mirror, change)
        ]
        self._read_contents(keys)
        for contents in self._contents.values():
            gallery.store_contents(self._mirror.media, contents)

    def _read_contents(self, keys: list[str]) -> None:
        fetcher, keys = self._mirror.fetcher, [key for key in keys if key not in self._contents]
        skus = [self._mirror.products[key].sku for key in keys]
        self._contents.update(
            zip(keys, fetcher.api.map(fetcher.gallery_contents, skus), strict=True)
        )

    def _planned(
        self, outcome: Outcome, before: dict[int, State], after: dict[int, State]
    ) -> Write:
        mirror, write = self._mirror, Write(outcome)
        if outcome.result is Result.REFUSED:
            return write

        id_, change = outcome.product_id or 0, self._changes[write.key]
        old, new = before.get(id_), after.get(id_)
        key = shop_key(old.product.sku) if old else write.key
        sources = mirror.source_items.get(key, [])
        if unfinished := mirror.unfinished.get(key):
            write.deletes = unfinished["sku"]
        if old:
            outcome.earlier = old.product
        if outcome.result is Result.DELETED:
            write.deletes, write.source_items = mirror.products[key].sku, sources
        elif new:
            plan = Plan(mirror.structure, self._views, old, new, sources, change)
            if plan.has_save or plan.has_more_than_a_save:
                write.writer = self._writer(
                    plan, mirror.products[key].default if old else {}, change
                )
                outcome.written = new.product if old else _statuses(new.product)
            else:
                outcome.result = Result.UNCHANGED
        return write

    def _writer(self, plan: Plan, held: Json, change: ProductChange) -> ProductWriter:
        mirror = self._mirror
        keeps = mirror.keeps_old_urls if change.keep_old_urls is None else change.keep_old_urls
        return ProductWriter(
            mirror.fetcher.api,
            mirror.structure,
            self._views,
            plan,
            held,
            mirror.media,
            keeps,
            self._before_write,
        )

    def _for_undo(self, writes: list[Write]) -> Iterator[Outcome]:
        def files(product: ProductChange | None) -> set[str]:
            return {one.source for one in listed(product.images)} if product else set()

        lost = {one.key: files(one.outcome.earlier) - files(one.outcome.written) for one in writes}
        self._read_contents([key for key in lost if lost[key]])
        for write in writes:
            outcome, gone = write.outcome, lost[write.key]
            if outcome.earlier and gone:
                contents = {
                    file: one for file, one in self._contents[write.key].items() if file in gone
                }
                outcome = replace(outcome, earlier=gallery.with_contents(outcome.earlier, contents))
            yield outcome


def for_mirror(mirror: Mirror, options: LoadOptions) -> LoadOptions:
    """What happens in the mirror is not yet true of the shop, so the caller hears nothing."""
    return dataclasses.replace(
        options,
        media=str(mirror.media),
        # A dry run goes on with what its structure files would have made.
        structure=(options.dry_run and options.structure) or mirror.structure,
        keep_earlier=None,
        before_commit=None,
        on_unlinked=None,
        after_commit=None,
    )


def may_repeat_images(mirror: Mirror, change: ProductChange) -> bool:
    """Tell whether a change brings an image that the gallery may have under another's name."""
    product = mirror.products.get(shop_key(change.sku))
    files = (
        {one["file"] for one in product.default.get("media_gallery_entries", ())}
        if product
        else set()
    )
    if all(map(mark_in_name, files)):
        return False
    roles = gallery.role_codes(mirror.structure)
    named = [view.get(code) for view in change.values.values() for code in roles]
    named += (
        [one.source for one in (*change.images.put, *change.images.remove)] if change.images else []
    )
    return any(name and name not in files for name in named)


def without_unknowable(outcome: Outcome) -> Outcome:
    outcome.not_for_sale = [one for one in outcome.not_for_sale if one not in UNKNOWABLE]
    return outcome


def _statuses(product: ProductChange) -> ProductChange:
    """Undo only disables a new product."""
    values = {
        store: {"status": own["status"]} for store, own in product.values.items() if "status" in own
    }
    return ProductChange(product.sku, values=values)
