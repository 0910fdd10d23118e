"""What became of one change: a line of a receipt."""

from enum import StrEnum

from msgspec import Struct

from skuway.product.change import ProductChange, Value
from skuway.product.not_for_sale import NotForSale
from skuway.product.problem import Origin, Problem


class Result(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    DELETED = "deleted"
    REFUSED = "refused"


class Difference(Struct, omit_defaults=True):
    """One field, before and after, in words that a merchant can read."""

    field: str
    before: Value = None
    after: Value = None
    store: str | None = None


class Outcome(Struct, omit_defaults=True):
    sku: str
    result: Result
    product_id: int | None = None
    type_id: str | None = None
    origin: Origin | None = None
    problems: list[Problem] = []
    differences: list[Difference] = []
    """Filled by a dry run."""
    earlier: ProductChange | None = None
    """The whole product before the change, where that was asked for and it existed."""
    written: ProductChange | None = None
    """The whole product after the change, likewise. Of a new product, only its status."""
    not_for_sale: list[NotForSale] = []
    """Why a shopper cannot buy it, as of its commit. A later change may bring its parent."""
