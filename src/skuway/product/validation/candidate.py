"""A product with a change that is about to be made to it."""

from typing import Protocol

from skuway.product.change import ProductChange
from skuway.product.validation.places import Place, Stored


class Candidate(Protocol):
    change: ProductChange
    """Without its values. It may be shared, so a check that alters it makes a copy."""
    type_id: str
    set_id: int
    starts_afresh: bool
    """The product is new, or is being replaced."""
    values: dict[Place, Stored]
    """What is to be written."""
    stored: dict[Place, Stored]
    """What the shop holds, at least for the attributes that the change names."""

    def value(self, place: Place) -> Stored:
        """Return what a place will hold after the change."""

    def warn(self, code: str, field: str | None, cause: str, remedy: str = "") -> None: ...
