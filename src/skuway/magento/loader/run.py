"""One load: the caller's thread checks changes while other threads write batches of them."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from skuway.magento.database.shop import Shop
from skuway.magento.loader.additions import add_missing
from skuway.magento.loader.checking import Checker
from skuway.magento.loader.context import Context
from skuway.magento.loader.draft import Draft, Waiting
from skuway.magento.loader.options import LoadOptions
from skuway.magento.loader.transaction import Settled, write_drafts
from skuway.magento.loader.waiting_room import WaitingRoom
from skuway.product.batches import change_bytes, sized_batches
from skuway.product.change import ProductChange
from skuway.product.outcome import Outcome, Result
from skuway.product.skus import shop_key

_NOBODY: frozenset[str] = frozenset()


class _Flight(NamedTuple):
    """A batch that is being written."""

    future: Future[None]
    settled: Settled
    """Grows with each commit, so it is true even if the batch is stopped halfway."""
    skus_named: set[str]
    url_keys: set[str]


class Run:
    def __init__(self, shop: Shop, options: LoadOptions) -> None:
        self._shop = shop
        self._options = options
        # SQLite has one writer at a time.
        self._connections = 1 if shop.is_sandbox else options.connections
        self._flights: deque[_Flight] = deque()
        self._room = WaitingRoom()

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
            while self._flights:
                yield from self._hand_over(self._flights.popleft())
            raise
        finally:
            self._threads.shutdown(cancel_futures=True)
            self._room.close()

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
            # Any SKU may still come. Only what is not a product has an empty key.
            yield from self._start(drafts, may_wait_for=bool)
        yield from self._land(len(self._flights))

    def _later_passes(self) -> Iterator[Outcome]:
        """Try the waiting drafts again for as long as that helps, then refuse the rest."""
        before = None
        while self._room:
            room, self._room = self._room, WaitingRoom()
            may_wait_for = (_NOBODY if len(room) == before else room.keys).__contains__
            before = len(room)
            try:
                for drafts in room.batches(self._options.batch_size):
                    yield from self._start(drafts, may_wait_for)
                yield from self._land(len(self._flights))
            finally:
                room.close()

    def _start(self, drafts: list[Draft], may_wait_for: Callable[[str], bool]) -> Iterator[Outcome]:
        # A batch follows those that touch its SKUs or want its URL keys, so that the order of
        # the input decides, and not that of the threads.
        keys = {draft.key for draft in drafts}
        url_keys = set().union(*(draft.url_keys for draft in drafts))
        rivals = [
            number
            for number, flight in enumerate(self._flights, 1)
            if not (keys.isdisjoint(flight.skus_named) and url_keys.isdisjoint(flight.url_keys))
        ]
        yield from self._land(max([len(self._flights) - self._connections, *rivals]))

        ready = []
        for draft in drafts:
            if draft.key in self._room.keys:
                self._room.add(Waiting(draft, _NOBODY))
            else:
                ready.append(draft)
        if ready:
            settled: Settled = []
            future = self._threads.submit(_write, self._context, ready, may_wait_for, settled)
            named = keys.union(*(draft.mentions for draft in ready))
            self._flights.append(_Flight(future, settled, named, url_keys))

    def _land(self, at_least: int) -> Iterator[Outcome]:
        """Take the results of the oldest batches, and of any after them that are done."""
        while self._flights and (at_least > 0 or self._flights[0].future.done()):
            at_least -= 1
            self._flights[0].future.result()
            yield from self._hand_over(self._flights.popleft())

    def _hand_over(self, flight: _Flight) -> Iterator[Outcome]:
        unlinked = []
        for settled in flight.settled:
            if isinstance(settled, Waiting):
                self._room.add(settled)
                if settled.draft.so_far:
                    unlinked.append(settled.draft.so_far)
            else:
                yield settled
        if unlinked and self._options.on_unlinked:
            self._options.on_unlinked(unlinked)


def _write(
    context: Context, drafts: list[Draft], may_wait_for: Callable[[str], bool], settled: Settled
) -> None:
    """Write each SKU's first draft, then each one's second, and so on."""
    rounds: list[list[Draft]] = []
    seen: Counter[str] = Counter()
    for draft in drafts:
        if seen[draft.key] == len(rounds):
            rounds.append([])
        rounds[seen[draft.key]].append(draft)
        seen[draft.key] += 1

    for turn in rounds:
        held = {one.draft.key for one in settled if isinstance(one, Waiting)}
        settled += [Waiting(draft, _NOBODY) for draft in turn if draft.key in held]
        if ready := [draft for draft in turn if draft.key not in held]:
            if any(draft.change.images for draft in ready):
                from skuway.magento.loader.image_files import place_images

                place_images(context, ready)
            settled += write_drafts(context, ready, may_wait_for)
