"""What is wrong with an input, where it stands, and what to do about it."""

from msgspec import Struct
from msgspec.structs import force_setattr

from skuway.product.secrets import without_secrets


class Origin(Struct, frozen=True, omit_defaults=True):
    """A place in an input. Rows and items count from 1, as a spreadsheet shows them."""

    file: str
    row: int | None = None
    unit: str = "row"
    """What `row` counts: `row`, `line` or `item`."""

    def __str__(self) -> str:
        return self.file if self.row is None else f"{self.file}, {self.unit} {self.row}"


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
        force_setattr(self, "cause", without_secrets(self.cause))

    def __str__(self) -> str:
        place = str(self.origin or "")
        if self.sku:
            place = f"{place} (SKU {self.sku})" if place else f"SKU {self.sku}"
        place = ", ".join(filter(None, (place, self.field)))
        text = f"{self.cause} {self.remedy}".strip()
        return f"{place}: {text}" if place else text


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
