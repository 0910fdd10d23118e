"""One load: the caller's thread checks changes while other threads write batches of them."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from skuway.magento.database.shop import Shop
from skuway.magento.load_options import LoadOptions
from skuway.magento.loader.additions import add_missing
from skuway.magento.loader.checking import Checker
from skuway.magento.loader.context import Context
from skuway.magento.loader.deferred import DeferredDrafts
from skuway.magento.loader.draft import Deferred, Draft
from skuway.magento.loader.transaction import BatchResults, write_drafts
from skuway.product.batches import change_bytes, sized_batches
from skuway.product.change import ProductChange
from skuway.product.outcome import Outcome, Result
from skuway.product.skus import shop_key

_NO_SKUS: frozenset[str] = frozenset()


class _RunningBatch(NamedTuple):
    """A batch that is being written."""

    future: Future[None]
    settled: BatchResults
    """Grows with each commit, so it is true even if the batch is stopped halfway."""
    skus_named: set[str]
    url_keys: set[str]


class Run:
    def __init__(self, shop: Shop, options: LoadOptions) -> None:
        self._shop = shop
        self._options = options
        # SQLite has one writer at a time.
        self._connections = 1 if shop.is_sandbox else options.connections
        self._running: deque[_RunningBatch] = deque()
        self._deferred = DeferredDrafts()

    def outcomes(self, changes: Iterable[ProductChange]) -> Iterator[Outcome]:
        self._context = Context(self._shop, self._options)
        self._threads = ThreadPoolExecutor(self._connections, "loader")
        try:
            for outcome in chain(self._first_pass(changes), self._later_passes()):
                if outcome.result is Result.REFUSED:
                    self._context.refused_keys.add(shop_key(outcome.sku))
                yield outcome
        except GeneratorExit:
            raise
        except BaseException:
            # The other batches may have committed, and the caller must hear of them.
            self._threads.shutdown(cancel_futures=True)
            while self._running:
                yield from self._results_of(self._running.popleft())
            raise
        finally:
            self._threads.shutdown(cancel_futures=True)
            self._deferred.close()

    def _first_pass(self, changes: Iterable[ProductChange]) -> Iterator[Outcome]:
        context = self._context
        structure = context.structure
        checker = Checker(context, structure)

        for chunk in sized_batches(changes, self._options.batch_size, change_bytes):
            unmet = add_missing(context, chunk)
            if context.structure is not structure:
                structure = context.structure
                checker = Checker(context, structure)

            drafts = []
            for index, change in enumerate(chunk):
                if index in unmet:
                    change = replace(change, problems=[unmet[index], *change.problems])
                checked = checker.check(change)
                if isinstance(checked, Draft):
                    drafts.append(checked)
                else:
                    yield checked
            # A missing child or a taken URL may be resolved by a later batch, so a draft may wait
            # for any SKU. An empty key stands for a category or CMS page, which no batch changes.
            yield from self._start(drafts, may_wait_for=bool)
        yield from self._collect_results(len(self._running))

    def _later_passes(self) -> Iterator[Outcome]:
        """Try the waiting drafts again for as long as that helps, then refuse the rest."""
        before = None
        while self._deferred:
            deferred, self._deferred = self._deferred, DeferredDrafts()
            may_wait_for = (_NO_SKUS if len(deferred) == before else deferred.keys).__contains__
            before = len(deferred)
            try:
                for drafts in deferred.batches(self._options.batch_size):
                    yield from self._start(drafts, may_wait_for)
                yield from self._collect_results(len(self._running))
            finally:
                deferred.close()

    def _start(self, drafts: list[Draft], may_wait_for: Callable[[str], bool]) -> Iterator[Outcome]:
        # A batch follows those that touch its SKUs or want its URL keys, so that the order of
        # the input decides, and not that of the threads.
        keys = {draft.key for draft in drafts}
        keys.update(draft.new_key for draft in drafts if draft.new_key)
        url_keys = set().union(*(draft.url_keys for draft in drafts))
        overlapping = [
            number
            for number, running in enumerate(self._running, 1)
            if not (keys.isdisjoint(running.skus_named) and url_keys.isdisjoint(running.url_keys))
        ]
        yield from self._collect_results(
            max([len(self._running) - self._connections, *overlapping])
        )

        ready = []
        for draft in drafts:
            if draft.key in self._deferred.keys:
                self._deferred.add(Deferred(draft, _NO_SKUS))
            else:
                ready.append(draft)
        if ready:
            settled: BatchResults = []
            future = self._threads.submit(_write, self._context, ready, may_wait_for, settled)
            named = keys.union(*(draft.mentions for draft in ready))
            self._running.append(_RunningBatch(future, settled, named, url_keys))

    def _collect_results(self, at_least: int) -> Iterator[Outcome]:
        """Take the results of the oldest batches, and of any after them that are done."""
        while self._running and (at_least > 0 or self._running[0].future.done()):
            at_least -= 1
            self._running[0].future.result()
            yield from self._results_of(self._running.popleft())

    def _results_of(self, running: _RunningBatch) -> Iterator[Outcome]:
        unlinked = []
        for settled in running.settled:
            if isinstance(settled, Deferred):
                self._deferred.add(settled)
                if settled.draft.partial_outcome:
                    unlinked.append(settled.draft.partial_outcome)
            else:
                yield settled
        if unlinked and self._options.on_unlinked:
            self._options.on_unlinked(unlinked)


def _write(
    context: Context,
    drafts: list[Draft],
    may_wait_for: Callable[[str], bool],
    settled: BatchResults,
) -> None:
    """Write each SKU's first draft, then each one's second, and so on."""
    rounds: list[list[Draft]] = []
    seen: Counter[str] = Counter()
    for draft in drafts:
        if draft.new_key:
            seen[draft.key] = max(seen[draft.key], seen[draft.new_key])
        if seen[draft.key] == len(rounds):
            rounds.append([])
        rounds[seen[draft.key]].append(draft)
        seen[draft.key] += 1
        if draft.new_key:
            seen[draft.new_key] = seen[draft.key]

    for one_round in rounds:
        deferred_keys = {one.draft.key for one in settled if isinstance(one, Deferred)}
        settled += [Deferred(draft, _NO_SKUS) for draft in one_round if draft.key in deferred_keys]
        if ready := [draft for draft in one_round if draft.key not in deferred_keys]:
            if any(draft.change.images for draft in ready):
                from skuway.magento.loader.image_files import place_images

                place_images(context, ready)
            settled += write_drafts(context, ready, may_wait_for)
