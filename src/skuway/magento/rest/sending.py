"""Sending a batch: deletions, then children, then parents, each with its lists."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from skuway.magento.database.connection import ShopUnavailable
from skuway.magento.rest import indexer_mode, reindexing
from skuway.magento.rest.api import AnswerLost, Api, ApiRefused, Json, OverLimit, segment
from skuway.magento.rest.connection import ErrorReply
from skuway.magento.rest.plan import NO_SOURCE_ITEMS, Route, child_skus
from skuway.magento.rest.product_writer import ProductWriter
from skuway.product.message import Message
from skuway.product.outcome import Outcome
from skuway.product.problem import Problem, Refused
from skuway.product.skus import shop_key
from skuway.product.types import PARENT_TYPES
from skuway.product.values import refusal, shown


@dataclass(eq=False)
class Write:
    """What is to be sent for one product, and how that went."""

    outcome: Outcome
    writer: ProductWriter | None = None
    deletes: str | None = None
    """The SKU of a product to delete first: the product itself, or an unfinished one."""
    source_items: list[Json] = field(default_factory=list)
    """Those that a deleted product would leave behind."""
    failure: Refused | ShopUnavailable | None = None
    is_sent: bool = False
    """Whether a list or a deletion has, or may have, reached the shop."""

    @property
    def key(self) -> str:
        return shop_key(self.outcome.sku)

    @property
    def has_written(self) -> bool:
        return self.is_sent or bool(self.writer and self.writer.has_written)


_Entries = list[tuple[Write, list[Json]]]


class Sender:
    def __init__(self, api: Api, ids: dict[str, int], before_write: Callable[[], None]) -> None:
        """`ids` has the products that the shop holds, by key."""
        self._api = api
        self._ids = ids
        self._before_write = before_write
        self._outage: ShopUnavailable | None = None

    def send(self, writes: list[Write]) -> None:
        self._new = {one.key: one for one in writes if one.writer and one.writer.plan.is_new}
        self._waiting: dict[Write, list[Json]] = {}
        self._each(self._delete, [one for one in writes if one.deletes])
        self._send_list(
            NO_SOURCE_ITEMS, [(one, one.source_items) for one in writes if one.source_items]
        )

        saved = [one for one in writes if one.writer]
        self._each(lambda one: _writer(one).give_up_url_key(), _giving_up_url_keys(saved))
        # Before too, since the retry of a run that is cut off finds nothing left to do.
        unwatched = [one for one in saved if _writer(one).plan.escapes_changelogs]
        self._tell_indexers(reindexing.enter_changelogs, unwatched, warns=False)
        for are_parents in (False, True):
            group = [one for one in saved if (one.outcome.type_id in PARENT_TYPES) == are_parents]
            self._each(partial(self._start, self._new.keys() - self._ids.keys()), group)
            self._send_lists(group)
            self._each(self._finish, [one for one in group if one not in self._waiting])
            for one in group:
                if one.failure and one.key in self._new:
                    self._ids.pop(one.key, None)
        self._each(self._finish, list(self._waiting))
        self._tell_indexers(reindexing.enter_changelogs, unwatched)

        for one in saved:
            if isinstance(one.failure, Refused):
                # If this fails too, the product is known as unfinished.
                with suppress(ApiRefused, ShopUnavailable):
                    _writer(one).take_back()

    def _each(self, step: Callable[[Write], None], writes: list[Write]) -> None:
        def run(write: Write) -> None:
            if not write.failure:
                write.failure = self._attempt(partial(step, write))

        self._api.map(run, writes)

    def _attempt(self, work: Callable[[], object]) -> Refused | ShopUnavailable | None:
        if self._outage:
            return self._outage
        try:
            work()
        except (Refused, AnswerLost) as error:
            return error
        except ShopUnavailable as error:
            self._outage = error
            return error
        return None

    def _delete(self, write: Write) -> None:
        self._before_write()
        write.is_sent = True
        try:
            self._api.write("DELETE", f"products/{segment(str(write.deletes))}")
        except ApiRefused as error:
            if error.status != 404:
                write.is_sent = False
                raise
        self._ids.pop(write.key, None)

    def _start(self, absent: set[str], write: Write) -> None:
        writer = _writer(write)
        for sku in child_skus(writer.plan.after.product):
            if shop_key(sku) in absent:
                self._refuse_for_child(sku)

        links = writer.plan.fields.get("product_links", [])
        waiting = absent.intersection(shop_key(one["linked_product_sku"]) for one in links)
        if waiting:
            self._waiting[write] = links
        writer.start(self._ids, waiting)
        if writer.plan.is_new and writer.held:
            self._ids[write.key] = write.outcome.product_id = writer.held["id"]

    def _refuse_for_child(self, sku: str) -> None:
        if isinstance(failure := self._new[shop_key(sku)].failure, ShopUnavailable):
            raise failure
        raise refusal(
            "unknown_child",
            None,
            Message("Its child %(child)s was refused.", child=shown(sku)),
            Message("Correct the child, and import both again."),
        )

    def _finish(self, write: Write) -> None:
        links = None
        if write in self._waiting:
            links = [one for one in self._waiting[write] if self._can_link(write, one)]
        _writer(write).finish(links)

    def _can_link(self, write: Write, link: Json) -> bool:
        target = self._new.get(shop_key(link["linked_product_sku"]))
        if target is None or target.failure is None:
            return True
        if isinstance(target.failure, ShopUnavailable):
            raise target.failure
        cause = Message(
            "The shop has no product with the SKU %(sku)s, so it is not linked.",
            sku=shown(link["linked_product_sku"]),
        )
        remedy = Message("Import that product, then this again.")
        problem = Problem("unknown_link", cause, remedy, link["link_type"], warning=True)
        write.outcome.problems = [*write.outcome.problems, problem]
        return False

    def _send_lists(self, writes: list[Write]) -> None:
        by_route: dict[Route, _Entries] = defaultdict(list)
        for write in writes:
            for route, entries in _writer(write).plan.lists.items():
                by_route[route].append((write, entries))
        sample = self._sample_of_price_index(writes)
        for route in sorted(by_route):
            self._send_list(route, by_route[route])

        repriced = {one for route in by_route if route.needs_reindex for one, _ in by_route[route]}
        self._tell_indexers(reindexing.reindex_now, [one for one in writes if one in repriced])
        if sample and any(_is_repriced_and_told(one, sample.sku) for one in writes):
            self._api.indexers_on_schedule = indexer_mode.is_still_indexed(self._api, sample)

    def _sample_of_price_index(self, writes: list[Write]) -> indexer_mode.Sample | None:
        if self._api.indexers_on_schedule or self._outage:
            return None
        views = [(one, _writer(one).plan.view_of_new_price) for one in writes if not one.failure]
        candidates = [(one.outcome.sku, view) for one, view in views if view]
        return indexer_mode.take_sample(self._api, candidates)

    def _tell_indexers(
        self, tell: Callable[[Api, list[str]], None], writes: list[Write], *, warns: bool = True
    ) -> None:
        writes = [one for one in writes if not one.failure]
        if skus := list(dict.fromkeys(_writer(one).plan.indexed_through for one in writes)):
            self._before_write()
            failure = self._attempt(partial(tell, self._api, skus))
            if failure and warns:
                for write in writes:
                    write.outcome.problems = [*write.outcome.problems, _not_indexed(failure)]

    def _send_list(self, route: Route, entries: _Entries) -> None:
        due = [(write, own) for write, own in entries if not write.failure]
        self._api.map(partial(self._send_chunk, route), list(_chunks(due, self._api.list_size)))

    def _send_chunk(self, route: Route, chunk: _Entries) -> None:
        failure = self._attempt(partial(self._post, route, chunk))
        if isinstance(failure, OverLimit) and failure.limit < sum(len(own) for _, own in chunk):
            self._api.list_size = min(self._api.list_size, failure.limit)
            smaller = list(_chunks(chunk, failure.limit))
            if len(smaller) == 1 and route.method == "POST":
                # A list that replaces must come whole. Any other can come in pieces.
                smaller = [[(chunk[0][0], [entry])] for entry in chunk[0][1]]
        elif isinstance(failure, ApiRefused):
            smaller = [chunk[: len(chunk) // 2], chunk[len(chunk) // 2 :]] if chunk[1:] else []
        else:
            smaller = []

        if len(smaller) > 1:
            for some in smaller:
                self._send_chunk(route, some)
        elif failure:
            for write, _ in chunk:
                write.failure = failure
                write.is_sent |= isinstance(failure, AnswerLost)

    def _post(self, route: Route, chunk: _Entries) -> None:
        self._before_write()
        body = {route.key: [entry for _, own in chunk for entry in own]}
        failed = self._api.write(route.method, route.path, body)

        # A list of prices is answered with its wrong entries, each naming its SKU.
        errors = [ErrorReply(one["message"], one["parameters"]) for one in failed or ()]
        for write, own in chunk:
            error = next((one for one in errors if own[0]["sku"] in map(str, one.parameters)), None)
            write.failure = write.failure or (ApiRefused(400, str(error)) if error else None)
            write.is_sent |= error is None
        if errors and not any(write.failure for write, _ in chunk):
            raise ApiRefused(400, str(errors[0]))


def _writer(write: Write) -> ProductWriter:
    assert write.writer
    return write.writer


def _is_repriced_and_told(write: Write, sku: str) -> bool:
    is_told = all(one.code != "not_indexed" for one in write.outcome.problems)
    return write.outcome.sku == sku and is_told and not write.failure


def _not_indexed(failure: Refused | ShopUnavailable) -> Problem:
    cause = Message(
        "Magento's indexers could not be told, so categories and search may lag: %(reason)s",
        reason=failure.problem.cause if isinstance(failure, Refused) else failure,
    )
    return Problem("not_indexed", cause, Message("Run bin/magento indexer:reindex."), warning=True)


def _giving_up_url_keys(writes: list[Write]) -> list[Write]:
    """Magento refuses a key until its owner has left it, and a redirect would go on holding it."""
    plans = {one: _writer(one).plan for one in writes if "url_key" in _writer(one).plan.values}
    wanted = {plan.after.default("url_key") for plan in plans.values()}
    return [one for one, plan in plans.items() if plan.before.default("url_key") in wanted]


def _chunks(entries: _Entries, size: int) -> Iterator[_Entries]:
    """A product's entries stay together."""
    chunk: _Entries = []
    held = 0
    for write, own in entries:
        if chunk and held + len(own) > size:
            yield chunk
            chunk, held = [], 0
        chunk.append((write, own))
        held += len(own)
    if chunk:
        yield chunk
