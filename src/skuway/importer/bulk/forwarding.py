"""Handing a small request to Magento's own bulk API, and mirroring its results.

Items go in rounds that hold each SKU once, and a round ends before the next is sent. So their
order holds even where Magento runs several consumers.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import bindparam, update

from skuway.importer.bulk.items import (
    Item,
    Status,
    Verdict,
    deadline,
    item_origin,
    item_pages,
    refusal,
    settle_items,
)
from skuway.importer.bulk.records import BulkRequest
from skuway.importer.bulk.tables import items, requests
from skuway.magento.rest.bulk_client import (
    MagentoRefused,
    NotQueued,
    Operation,
    RestClient,
)
from skuway.product.change import sku_key
from skuway.product.encoding import from_json, to_json
from skuway.product.message import Message, joined
from skuway.product.outcome import Result
from skuway.product.problem import Problem, Refused
from skuway.product.values import checked_sku
from skuway.runtime.jobs.job import Job, Wait
from skuway.runtime.tables import now

SHORTEST_WAIT_SECONDS = 0.2
LONGEST_WAIT_SECONDS = 30
SENT_TWICE = Message("Magento's first answer was lost, so this item was sent twice.")


class Round(Struct):
    """The job's checkpoint: the items that Magento has, or may have."""

    positions: list[int] = []
    bulk_uuid: str | None = None
    """None from just before they are sent until Magento has answered."""
    sent_twice: bool = False
    progress_at: datetime | None = None


def forward(job: Job, request: BulkRequest) -> None:
    shop = job.tenant.settings.shop
    if not (shop.url and shop.token):
        cause = Message(
            "This request is for Magento's API, and shop.url or shop.token is no longer set."
        )
        raise Refused(Problem("cannot_forward", cause))

    with RestClient(shop.url, **shop.api_keys) as client:
        forwarder = _Forwarder(job, request, client)
        while waiting := list(chain.from_iterable(item_pages(job.tenant, job.id, Status.OPEN))):
            forwarder.advance(waiting)


class _Forwarder:
    def __init__(self, job: Job, request: BulkRequest, client: RestClient) -> None:
        self._job = job
        self._request = request
        self._client = client

    def advance(self, waiting: list[Item]) -> None:
        last = self._job.checkpoint(Round) or Round()
        if last.bulk_uuid:
            self._mirror(last, last.bulk_uuid, {item.position: item for item in waiting})
        elif unfit := list(filter(None, map(_unfit_for_magento, waiting))):
            settle_items(self._job, unfit)
        else:
            self._send(_next_round(waiting), unanswered=last.positions)

    def _send(self, chosen: Sequence[Item], unanswered: list[int]) -> None:
        """Magento cannot tell a repeat, so what it may already have is simply sent again."""
        positions = [item.position for item in chosen]
        with self._job.tenant.files.open(self._request.body) as body:
            texts = [_with_sku_inside(item.json_in(body)) for item in chosen]

        self._job.save_checkpoint(Round(positions))
        try:
            queued = self._client.send(self._request.method, self._request.store, texts)
        except NotQueued:
            self._job.save_checkpoint(Round(unanswered))
            raise
        except MagentoRefused as refused:
            self._job.save_checkpoint(Round(unanswered))
            # Magento refuses a whole request for one item. Halving finds that item.
            if len(chosen) > 1:
                self._send(chosen[: len(chosen) // 2], unanswered)
            else:
                settle_items(self._job, [_failure(chosen[0], Status.FAILED, str(refused))])
            return

        rejected = [
            _failure(
                chosen[one.id],
                Status.REJECTED,
                one.error_message or Message("Magento rejected it."),
            )
            for one in queued.request_items
            if one.status != "accepted"
        ]
        with self._job.write() as connection:
            self._job.save_checkpoint(Round(positions, queued.bulk_uuid, bool(unanswered), now()))
            settle_items(self._job, rejected)
            this_request = update(requests).filter_by(id=self._job.id)
            connection.execute(this_request.values(expires_at=deadline(self._job.tenant)))

    def _mirror(self, sent: Round, bulk_uuid: str, waiting: dict[int, Item]) -> None:
        ended = {
            sent.positions[operation.id]: operation
            for operation in self._client.operations(bulk_uuid)
            if operation.status != Status.OPEN
        }
        verdicts = [
            _mirrored(waiting[position], operation, sent_twice=sent.sent_twice)
            for position, operation in ended.items()
            if position in waiting
        ]
        left = sum(position in waiting and position not in ended for position in sent.positions)
        product_ids = {} if left else self._client.product_ids(bulk_uuid)
        if verdicts:
            sent.progress_at = now()

        with self._job.write():
            settle_items(self._job, verdicts)
            self._note_ids({sent.positions[number]: id for number, id in product_ids.items()})
            self._job.save_checkpoint(sent if left else Round())

        if left:
            quiet_seconds = (now() - (sent.progress_at or now())).total_seconds()
            seconds = min(max(quiet_seconds, SHORTEST_WAIT_SECONDS), LONGEST_WAIT_SECONDS)
            raise Wait(
                Message("Magento's consumer async.operations.all has yet to write it."), seconds
            )

    def _note_ids(self, by_position: dict[int, int]) -> None:
        rows = [{"at": position, "product_id": id} for position, id in by_position.items()]
        one_item = update(items).filter_by(request_id=self._job.id, position=bindparam("at"))
        if rows:
            with self._job.write() as connection:
                connection.execute(one_item, rows)


def _next_round(waiting: Sequence[Item]) -> Sequence[Item]:
    seen = set()
    for count, item in enumerate(waiting):
        if sku_key(item.sku) in seen:
            return waiting[:count]
        seen.add(sku_key(item.sku))
    return waiting


def _with_sku_inside(text: bytes) -> bytes:
    """Magento's consumer crashes on a product whose SKU stands only beside it."""
    item = from_json(text, dict)
    if "sku" not in item or not isinstance(item.get("product"), dict):
        return text
    return to_json(item | {"product": item["product"] | {"sku": item["sku"]}})


def _unfit_for_magento(item: Item) -> Verdict | None:
    """An item without a SKU would crash Magento's consumer."""
    try:
        checked_sku(item.sku)
    except Refused as refused:
        return refusal(item.position, replace(refused.problem, origin=item_origin(item.position)))
    return None


def _mirrored(item: Item, operation: Operation, *, sent_twice: bool) -> Verdict:
    if operation.status == Status.COMPLETE:
        return Verdict(item.position, Status.COMPLETE, message=operation.result_message)

    said = operation.result_message or Message("Magento gave no cause.")
    verdict = _failure(item, operation.status, joined((said, SENT_TWICE)) if sent_twice else said)
    verdict.error_code = operation.error_code
    return verdict


def _failure(item: Item, status: int, cause: str) -> Verdict:
    problem = Problem("refused_by_magento", cause, sku=item.sku, origin=item_origin(item.position))
    return Verdict(item.position, status, Result.REFUSED, None, cause, 0, [problem])
