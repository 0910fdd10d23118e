"""What is wrong with an input, where it stands, and what to do about it."""

from msgspec import Struct
from msgspec.structs import force_setattr

from skuway.product.message import Message, edited, from_stored, joined
from skuway.product.secrets import without_secrets

UNITS = {"row": Message("row"), "line": Message("line"), "item": Message("item")}


class Origin(Struct, frozen=True, omit_defaults=True):
    """A place in an input. Rows and items count from 1, as a spreadsheet shows them."""

    file: str
    row: int | None = None
    unit: str = "row"
    """What `row` counts: `row`, `line` or `item`."""

    def __str__(self) -> str:
        if self.row is None:
            return self.file
        return joined((self.file, joined((UNITS.get(self.unit, self.unit), str(self.row)))), ", ")


class Problem(Struct, frozen=True, omit_defaults=True):
    code: str
    """A stable snake_case name for the kind of problem. Receipts group by it."""
    cause: str
    remedy: str = ""
    field: str | None = None
    sku: str | None = None
    origin: Origin | None = None
    warning: bool = False
    """A warning lets the product through; an error refuses it."""

    def __post_init__(self) -> None:
        # A cause quotes the input, and goes into receipts, reports and messages.
        force_setattr(self, "cause", edited(from_stored(self.cause), without_secrets))
        force_setattr(self, "remedy", from_stored(self.remedy))

    @property
    def explanation(self) -> str:
        """The cause and the remedy."""
        return joined((self.cause, self.remedy))

    def __str__(self) -> str:
        place = str(self.origin or "")
        if self.sku:
            place = joined((place, f"(SKU {self.sku})")) if place else f"SKU {self.sku}"
        return joined((joined((place, self.field), ", "), self.explanation), ": ")


class ProblemError(Exception):
    """Base of the errors that trying again cannot cure."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


class Refused(ProblemError):
    """One product or value cannot be taken. The others go on."""


class Unreadable(ProblemError):
    """A whole input cannot be taken. Nothing of it may be written."""


class NotFound(Refused):
    """The tenant has nothing of this name or id."""
