"""What the catalog takes and gives."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct, field

from skuway.product.change import ProductChange
from skuway.product.fields import FieldChange, Fields
from skuway.product.outcome import Result
from skuway.product.pending import PendingChange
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
    SHOP = "shop"
    """Someone else's change in Magento."""
    IMPORT = "import"
    """A write of Skuway's importer: a direct import, a bulk request or a pipeline."""
    NOT_TAKEN = "not_taken"
    """The shop kept its own value, since it refused or left out the hub's."""


MAGENTO = "Magento"
"""Who made a change in the shop, since its tables do not name the person."""


class Cause(Struct, frozen=True):
    """Who changes products, and how. The file and row come from each change's origin."""

    kind: Kind
    who: str
    job_id: int | None = None
    new_product_id: str | None = None
    """Logidav's name for the delivery."""
    arrived_at: datetime | None = None
    """When the file or the request came, if that was earlier than now."""


class Pending(Struct):
    in_shop: ProductChange | None
    """The product without the changes. None where the shop does not have it."""
    changes: list[PendingChange]


class Notes(Struct, omit_defaults=True):
    """What decides whether a source's next value for a product is written."""

    edited: dict[str, datetime] = {}
    """By field, when a person or another system changed it, since a source last set it."""
    unapplied: list[str] = []
    """The fields whose last delivered value was refused or undone. A repeat of it is news."""
    faults: dict[str, list[str]] = {}
    """By source, fingerprints of the bad values for which its lines have been refused."""
    disabled_by_undo: bool = False
    taken_off_sale: list[str] = []
    """The fields that were switched off because a supplier's delivery lacked the product."""
    won_by: dict[str, str] = {}
    """For a product with several suppliers: by field, the one whose cost or price it has."""
    deleted_at: datetime | None = None
    references: list[ProductChange] = []
    """For a deleted product, the changes that put it back into the products that named it."""


class Product(Struct):
    document: ProductChange
    """The shop's product with the pending changes. For a deleted one, what it held last."""
    version: int
    state: State
    problems: list[Problem] = []
    """Why it is held or refused, or else this version's warnings."""
    deleted: bool = False
    pending: Pending | None = None
    notes: Notes = field(default_factory=Notes)
    not_for_sale: list[str] = []
    published_version: int = 0
    """The latest version that was made in the hub, and so goes to the shop."""
    live_version: int | None = None
    seen_at: datetime | None = None
    """When the shop's product was read. Until then, the document may lack fields."""
    is_indexed: bool = True
    magento_id: int | None = None
    url: str | None = None
    new_product_id: str | None = None

    @property
    def present(self) -> ProductChange | None:
        return None if self.deleted else self.document

    @property
    def in_shop(self) -> ProductChange | None:
        """The product as the shop was last seen to hold it."""
        return self.pending.in_shop if self.pending else self.present

    @property
    def pending_changes(self) -> list[PendingChange]:
        return self.pending.changes if self.pending else []


class Proposal(Struct, omit_defaults=True):
    """A source's value that is not written until a person says so."""

    field: str
    change: ProductChange
    source: str
    cause: Cause
    guard: Problem | None = None
    """Why a guard holds it. Without one, it is a suggestion: a person has edited the field."""


class Version(Struct):
    sku: str
    number: int
    result: Result
    """UNCHANGED where the product was only sent again."""
    cause: Cause
    origin: Origin | None
    at: datetime
    before: Fields
    """The fields that it changed, as they were; one whose value was not known is absent."""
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
    proposals: list[Proposal] = []
    """Its values that wait for a person."""
    is_waiting: bool = False
    """Whether all or some of it waits for a mapping."""

    @property
    def changes(self) -> list[FieldChange]:
        return field_changes(self.before, self.after)


def field_changes(before: Fields, after: Fields) -> list[FieldChange]:
    return [
        FieldChange(name, before.get(name), after.get(name), name in before)
        for name in {**after, **before}
        if before.get(name) != after.get(name)
    ]
