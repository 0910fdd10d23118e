"""Changes to what a shop is made of: attribute sets, attributes and categories.

As in a product's change, what is absent is kept and None clears.
"""

from typing import ClassVar

from msgspec import Struct

from skuway.product.change import Action, Value
from skuway.product.problem import Origin, Problem
from skuway.product.structure_details import SwatchType

PRODUCT = "catalog_product"
CATEGORY = "catalog_category"


class StructureChange(Struct, kw_only=True):
    kind: ClassVar[str]

    name: str
    """A set's name, an attribute's code or a category's path, as its file spells it."""
    action: Action = Action.UPSERT
    origin: Origin | None = None
    problems: list[Problem] = []


class GroupChange(Struct):
    name: str
    settings: dict[str, Value] = {}
    """By column of Magento's attribute group."""


class AttributeSetChange(StructureChange, kw_only=True):
    kind = "attribute_set"

    entity: str = PRODUCT
    based_on: str | None = None
    """The set whose groups and attributes a new one starts with; None means the default set."""
    position: int | None = None
    groups: list[GroupChange] = []


class Swatch(Struct):
    type: int
    """0 for text, 1 for a colour, 2 for an image, 3 for none."""
    value: str | None


class OptionChange(Struct):
    labels: dict[str, str]
    """By store view code. The label under ADMIN tells which option is meant."""
    swatches: dict[str, Swatch] = {}
    position: int | None = None


class Placement(Struct):
    attribute_set: str
    group: str | None = None
    position: int | None = None


class AttributeChange(StructureChange, kw_only=True):
    kind = "attribute"

    entity: str = PRODUCT
    settings: dict[str, Value] = {}
    """By column of Magento's two attribute tables: `frontend_input`, `is_filterable`..."""
    additional_data: dict[str, str] = {}
    store_labels: dict[str, str | None] = {}
    options: list[OptionChange] = []
    placements: list[Placement] = []


class OptionEdit(Struct):
    id: int | None = None
    """None adds an option."""
    labels: dict[str, str | None] = {}
    """By store view code."""
    swatches: dict[str, str | None] = {}
    """By store view code: a text or, for visual swatches, a colour under ADMIN."""
    place: int | None = None
    """Among the attribute's options, counted from 1."""
    is_deleted: bool = False


class OptionsChange(StructureChange, kw_only=True):
    """Changes to the options of a product attribute that exists. `name` is its code."""

    kind = "options"

    swatch_type: SwatchType | None = None
    edits: list[OptionEdit] = []
    order: list[int] = []
    """The ids of the options that come first."""


class CategoryChange(StructureChange, kw_only=True):
    kind = "category"

    path: tuple[str, ...]
    id: int | None = None
    """The category to change, which must exist. It outranks `path`, which siblings may share."""
    parent_id: int | None = None
    """Move it, with all below it, under this category. It comes last unless `position` is given.

    Without `id` and `path`, a new category is made there.
    """
    position: int | None = None
    place: int | None = None
    """Among its siblings, counted from 1. Unlike `position`, it moves them aside."""
    values: dict[str, dict[str, Value]] = {}
    """By store view code, then by attribute code."""
