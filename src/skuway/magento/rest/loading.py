"""One load through the API: batches in turn, retries, and the changes that wait for later ones."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing

from msgspec.structs import replace

from skuway.magento import loader
from skuway.magento.database.connection import ShopUnavailable
from skuway.magento.load_options import LoadOptions
from skuway.magento.loader.deferred import DeferredDrafts
from skuway.magento.loader.draft import Deferred, Draft
from skuway.magento.rest import gallery, limits, needs
from skuway.magento.rest.additions import with_additions
from skuway.magento.rest.api import AnswerLost, SaveFailed, refusal_by_magento
from skuway.magento.rest.batch import Batch, for_mirror, may_repeat_images
from skuway.magento.rest.counts import BatchJournal
from skuway.magento.rest.mirror import Mirror
from skuway.magento.rest.sending import Write
from skuway.magento.rest.shop import RestShop
from skuway.magento.rest.sketches import add_sketches
from skuway.product.batches import BATCH_BYTES, change_bytes, sized_batches
from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Problem, Refused
from skuway.product.skus import shop_key

ATTEMPTS = 4
SAVES_PER_BATCH = 100
"""Saves are slow, and what was read for a batch gets older until its last one."""

_WORTH_WAITING = ("unknown_child", "url_key_taken")


class Load:
    def __init__(self, shop: RestShop, options: LoadOptions) -> None:
        self._shop = shop
        self._options = options
        self._deferred = DeferredDrafts()

    def outcomes(self, changes: Iterable[ProductChange]) -> Iterator[Outcome]:
        batches = sized_batches(map(limits.checked, changes), self._options.batch_size, _weight)
        if self._options.dry_run:
            yield from self._dry_run(batches)
            return

        try:
            for batch in batches:
                batch = with_additions(self._shop, batch, self._options)
                drafts = [Draft(shop_key(change.sku), change) for change in batch]
                yield from self._in_rounds(drafts, may_wait=True)

            # Try those that wait again for as long as that helps, then refuse the rest.
            waited = None
            while self._deferred:
                with closing(self._deferred) as deferred:
                    self._deferred = DeferredDrafts()
                    may_wait, waited = len(deferred) != waited, len(deferred)
                    for drafts in deferred.batches(self._options.batch_size):
                        yield from self._in_rounds(drafts, may_wait)
        finally:
            self._deferred.close()

    def _dry_run(self, batches: Iterable[list[ProductChange]]) -> Iterator[Outcome]:
        """One mirror serves the whole run, so that later changes see what earlier ones would do."""

        def fetched(mirror: Mirror) -> Iterator[ProductChange]:
            for batch in batches:
                needs.fetch_for(mirror, batch, self._shop.template.views)
                for change in batch:
                    if may_repeat_images(mirror, change):
                        contents = mirror.fetcher.gallery_contents(change.sku.strip())
                        gallery.store_contents(mirror.media, contents)
                    needs.assume_own_values(mirror, change)
                yield from batch

        with self._shop.mirror() as mirror:
            yield from loader.load(mirror.shop, fetched(mirror), for_mirror(mirror, self._options))

    def _in_rounds(self, drafts: list[Draft], may_wait: bool) -> Iterator[Outcome]:
        """Write each SKU's first change, then each one's second, and so on."""
        rounds: list[list[Draft]] = []
        seen: Counter[str] = Counter()
        for draft in drafts:
            if seen[draft.key] == len(rounds):
                rounds.append([])
            rounds[seen[draft.key]].append(draft)
            seen[draft.key] += 1

        for turn in rounds:
            ready = {one.key: one for one in turn if one.key not in self._deferred.keys}
            for draft in turn:
                if draft.key not in ready:
                    self._deferred.add(Deferred(draft, frozenset()))

            unlinked = []
            for key, outcome in self._written({key: one.change for key, one in ready.items()}):
                if rest := may_wait and _left_for_later(ready[key], outcome):
                    self._deferred.add(Deferred(rest, frozenset()))
                    unlinked += [rest.partial_outcome] if rest.partial_outcome else []
                else:
                    yield _joined(ready[key].partial_outcome, outcome)
            if unlinked and self._options.on_unlinked:
                self._options.on_unlinked(unlinked)

    def _written(self, changes: dict[str, ProductChange]) -> Iterator[tuple[str, Outcome]]:
        """After a lost answer, read the product again and send what it still lacks."""
        journal = BatchJournal(self._options.count_journal)
        options = dataclasses.replace(self._options, count_journal=journal)
        earlier: dict[str, Write] = {}

        for attempt in range(1, ATTEMPTS + 1):
            if not changes:
                return
            outage, again = None, {}
            for write in self._attempt(list(changes.values()), options):
                key, failure = write.key, write.failure
                if isinstance(failure, AnswerLost) and attempt < ATTEMPTS:
                    again[key] = changes[key]
                    if write.has_written:
                        earlier.setdefault(key, write)
                elif isinstance(failure, ShopUnavailable) and not isinstance(failure, SaveFailed):
                    outage = failure
                else:
                    yield key, _outcome(write, earlier.get(key))
            if outage:
                raise outage
            if changes := again:
                self._shop.api.pause(attempt)

    def _attempt(self, changes: list[ProductChange], options: LoadOptions) -> list[Write]:
        template = self._shop.template
        with self._shop.mirror() as mirror:
            add_sketches(mirror, changes)
            needs.fetch_for(
                mirror, changes, needs.views_for(template.structure, template.views, changes)
            )
            return Batch(mirror, template.views, changes, options).write()


def _weight(change: ProductChange) -> int:
    return change_bytes(change) + (
        0 if needs.goes_by_lists(change) else BATCH_BYTES // SAVES_PER_BATCH
    )


def _left_for_later(draft: Draft, outcome: Outcome) -> Draft | None:
    """Return what a later change of the run may yet make possible."""
    if outcome.result is Result.REFUSED:
        return draft if any(one.code in _WORTH_WAITING for one in outcome.problems) else None

    others = [one for one in outcome.problems if one.code != "unknown_link"]
    if others == outcome.problems:
        return None
    change = draft.change
    named = change if outcome.result is Result.CREATED else change.edits or change
    links = {kind: members for kind, members in named.links.items() if kind != "associated"}
    rest = ProductChange(change.sku, links=links, must_exist=True, origin=change.origin)
    so_far = _joined(draft.partial_outcome, replace(outcome, problems=others))
    return Draft(draft.key, rest, partial_outcome=so_far)


def _joined(so_far: Outcome | None, links: Outcome) -> Outcome:
    if so_far is None:
        return links
    whole = links if so_far.result is Result.UNCHANGED else so_far
    return replace(whole, problems=list(dict.fromkeys([*so_far.problems, *links.problems])))


def _outcome(write: Write, earlier: Write | None) -> Outcome:
    outcome, failure = write.outcome, write.failure
    if failure:
        problems = [
            failure.problem if isinstance(failure, Refused) else refusal_by_magento(failure)
        ]
        is_new = outcome.result is Result.CREATED
        if write.has_written and not is_new and isinstance(failure, Refused):
            cause = Message("Other parts of the change had been written, and stay.")
            problems.append(Problem("partly_written", cause, warning=True))
        id_ = None if is_new else outcome.product_id
        outcome = Outcome(
            outcome.sku, Result.REFUSED, id_, outcome.type_id, outcome.origin, problems
        )
    elif earlier and outcome.result is not Result.REFUSED:
        # An earlier attempt did the work, or a part of it.
        is_done = outcome.result is Result.UNCHANGED
        problems = earlier.outcome.problems if is_done else outcome.problems
        outcome = replace(outcome, result=earlier.outcome.result, problems=problems)

    if (outcome.product_id or 0) < 0:
        # Only a sketch of the product was read.
        outcome = replace(outcome, product_id=None, type_id=None)

    place = {"sku": outcome.sku, "origin": outcome.origin}
    problems = [one if one.sku or one.origin else replace(one, **place) for one in outcome.problems]
    return replace(outcome, problems=problems, earlier=None, written=None)
