"""The `[completeness]` section."""

from pydantic import Field

from skuway.runtime.settings.section import Section


class CompletenessSettings(Section):
    """What a product needs to count as complete."""

    required: list[str] = ["name", "price", "description", "images", "categories"]
    """Attribute codes, and `images`, `categories` or `websites`, that every family needs."""

    families: dict[str, list[str]] = {}
    """What a family needs besides, by the name of its attribute set."""

    translated: dict[str, list[str]] = {}
    """By store view code, the attributes that need a value of that view's own."""

    minimum: int = Field(default=0, ge=0, le=100)
    """A product under this percentage is held back from the shop. 0 holds none."""
