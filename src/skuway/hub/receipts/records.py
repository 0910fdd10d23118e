"""A receipt as people and programs read it."""

from enum import StrEnum

from msgspec import Struct

from skuway.product.outcome import Result
from skuway.product.problem import Problem


class Status(StrEnum):
    """Where a row stands. In a dry run: where it would come to stand."""

    LIVE = "live"
    NOT_FOR_SALE = "not_for_sale"
    """In the shop, where a shopper cannot buy it."""
    ON_ITS_WAY = "on_its_way"
    HELD = "held"
    """A guard holds one of its prices, or its product is not complete enough for the shop."""
    WAITING = "waiting"
    """For a mapping."""
    REFUSED = "refused"
    DELETED = "deleted"
    UNDONE = "undone"
    WITHDRAWN = "withdrawn"
    """It waited for a mapping until its file was undone, or its supplier removed."""


class ReceiptRow(Struct, omit_defaults=True):
    row: int
    unit: str
    """What `row` counts: `row`, `line` or `item`."""
    sku: str
    status: Status
    result: Result
    not_for_sale: list[str] = []
    problems: list[Problem] = []
    magento_id: int | None = None
    url: str | None = None


class Receipt(Struct):
    statuses: dict[Status, int]
    """Each row is counted once. A status that no row has is left out."""
    not_for_sale: dict[str, int]
    """By reason, the commonest first. A row may have several."""

    @property
    def needs_a_person(self) -> bool:
        return not self.statuses.keys().isdisjoint((Status.HELD, Status.WAITING, Status.REFUSED))
