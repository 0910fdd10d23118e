"""Categories and options in full, for editing. `Structure` holds only what names them."""

from enum import StrEnum

from msgspec import Struct

from skuway.product.change import Value

NO_SHOP = "no_shop"
"""The code of the refusal where the shop's database is out of reach by design."""

CATEGORY_TEXTS = ("name", "url_key", "description", "meta_title", "meta_description")
CATEGORY_FLAGS = ("is_active", "include_in_menu")


class TreeCategory(Struct):
    """With its default values."""

    id: int
    parent_id: int | None
    """Null for a root category."""
    name: str
    is_active: bool
    include_in_menu: bool
    products: int
    """Those assigned to it, without those of its subcategories."""


class CategoryUrl(Struct):
    store: str
    path: str
    redirects_to: str | None


class CategoryDetails(Struct):
    id: int
    parent_id: int | None
    values: dict[str, dict[str, Value]]
    """By store view code, then by attribute code. A view has only the values of its own."""
    urls: list[CategoryUrl]


class SwatchType(StrEnum):
    """How shoppers are shown an attribute's options."""

    NONE = "none"
    TEXT = "text"
    VISUAL = "visual"


class SwatchKind(StrEnum):
    """In the order of Magento's numbers for them."""

    TEXT = "text"
    COLOR = "color"
    IMAGE = "image"


class OptionDetails(Struct):
    id: int
    labels: dict[str, str]
    """By store view code. The default is under `admin`."""
    swatches: dict[str, str]
    """By store view code: a text, a colour, or an image's path."""
    swatch_kind: SwatchKind | None
    products: int


class AttributeOptions(Struct):
    code: str
    label: str
    input: str
    swatch_type: SwatchType
    options: list[OptionDetails]
    """In the order that shoppers see."""
