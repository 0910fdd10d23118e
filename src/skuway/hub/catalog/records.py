"""What the catalog takes and gives."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from skuway.hub.catalog.fields import FieldChange, Fields, differing
from skuway.product.change import ProductChange
from skuway.product.one_time import OneTime
from skuway.product.outcome import Result
from skuway.product.problem import Origin, Problem


class State(StrEnum):
    """How far a product's current version has come."""

    SAVED = "saved"
    HELD = "held"
    SENT = "sent"
    LIVE = "live"
    REFUSED = "refused"


class Kind(StrEnum):
    """What made a version."""

    FILE = "file"
    EDIT = "edit"
    BULK_ACTION = "bulk_action"
    RESTORE = "restore"
    UNDO = "undo"
    PULL = "pull"
    DRIFT = "drift"
    RESEND = "resend"


class Cause(Struct, frozen=True):
    """Who changes products, and how. The file and row come from each change's origin."""

    kind: Kind
    who: str
    job_id: int | None = None
    new_product_id: str | None = None
    """Logidav's name for the delivery."""


class Product(Struct):
    document: ProductChange
    """All that the hub holds of it. For a deleted product, what it held last."""
    version: int
    state: State
    problems: list[Problem] = []
    """Why it is held or refused, or else this version's warnings."""
    deleted: bool = False
    once: OneTime = {}
    live_version: int | None = None
    magento_id: int | None = None
    url: str | None = None
    new_product_id: str | None = None


class Version(Struct):
    sku: str
    number: int
    result: Result
    """UNCHANGED where the product was only sent again."""
    cause: Cause
    origin: Origin | None
    at: datetime
    before: Fields
    """The fields that it changed, as they were; one that the hub did not hold is absent."""
    after: Fields

    @property
    def changes(self) -> list[FieldChange]:
        return field_changes(self.before, self.after)


class Conflict(Struct):
    """A field that someone changed after the version on which a change was based."""

    field: str
    theirs: object
    ours: object
    who: str
    at: datetime


class Saved(Struct):
    """What became of one change."""

    sku: str
    result: Result
    origin: Origin | None = None
    problems: list[Problem] = []
    product: Product | None = None
    """The product as it is now, or as a dry run would leave it."""
    before: Fields = {}
    after: Fields = {}
    conflicts: list[Conflict] = []
    is_written: bool = False
    """Whether it made a version."""

    @property
    def changes(self) -> list[FieldChange]:
        return field_changes(self.before, self.after)


def field_changes(before: Fields, after: Fields) -> list[FieldChange]:
    return [
        FieldChange(name, before.get(name), after.get(name)) for name in differing(before, after)
    ]
