"""A change to one product: what every reader makes and every writer takes.

A field is absent (keep what is there), cleared or set. A product's whole state is the
change that would make it from nothing, so the hub's catalog and the shop's reader use
this type too.
"""

from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from msgspec import Struct

from skuway.product.problem import Origin, Problem

ADMIN = "admin"
"""The code of the scope that holds default values, and of the website that means all."""

DEFAULT_SOURCE = "default"
"""The inventory source whose quantity is also the stock item's."""

Reference: TypeAlias = int | str
"""Something in the shop. An int is its id; a str is its name, code or label."""

CategoryReference: TypeAlias = int | tuple[str, ...]
"""A category's id, or the names on its path from the root category down."""

if TYPE_CHECKING:
    Value: TypeAlias = str | int | Decimal | list[Reference] | None
    """An attribute's value; None clears it.

    A select holds a Reference, a multiselect a list of them, a yes/no 0 or 1. A date is
    ISO text; a time of day is in the shop's time zone unless it carries an offset.
    """
else:
    # msgspec cannot tell str from Decimal in a union; see `skuway.product.encoding`.
    Value = Any

Member = TypeVar("Member")


class Action(StrEnum):
    UPSERT = "add-update"
    REPLACE = "replace"
    """As if the product were new, but it keeps its id, and the stock that is not named."""
    DELETE = "delete"


class Members(Struct, Generic[Member], omit_defaults=True):
    """A change to a collection: members to add or update, and members to take out.

    With `exact`, whatever `put` does not name is taken out, so an exact change without
    members clears the collection.
    """

    put: list[Member] = []
    remove: list[Member] = []
    exact: bool = False


class Category(Struct, omit_defaults=True):
    reference: CategoryReference
    position: int | None = None


class Image(Struct, omit_defaults=True):
    """A gallery entry. Images are told apart by content, never by name."""

    source: str
    """A URL, a path in the images folder, or a path in the shop's media."""
    content: bytes | None = None
    """The image itself where the input carries it; `source` is then only its name."""
    label: str | None = None
    position: int | None = None
    roles: list[str] | None = None
    """Codes of image attributes, such as `image`, `small_image` and `thumbnail`."""
    hidden: bool | None = None
    store: str = ADMIN


class Link(Struct, omit_defaults=True):
    sku: str
    position: int | None = None
    quantity: Decimal | None = None
    """The default quantity of a grouped product's member."""


class TierPrice(Struct, omit_defaults=True):
    quantity: Decimal
    price: Decimal | None = None
    percent: Decimal | None = None
    website: Reference = ADMIN
    group: Reference | None = None
    """A customer group; None means all of them."""


class SourceItem(Struct, omit_defaults=True):
    source: str
    quantity: Decimal | None = None
    in_stock: bool | None = None


class WebsitePrice(Struct, omit_defaults=True):
    amount: Decimal
    is_percent: bool = False


StoreTitles: TypeAlias = dict[str, str | None]
"""By store view code. None makes the view show the default again."""

WebsitePrices: TypeAlias = dict[str, WebsitePrice | None]
"""By website code. None makes the website charge the default again."""


class Compound(Struct, omit_defaults=True, kw_only=True):
    """A member with parts of its own: choices, store views' titles or websites' prices.

    Its parts are added to those of the existing member. In an exact collection its list of
    choices replaces too, and only a whole member replaces titles and prices.
    """

    whole: bool = False
    """Nothing of the existing member stays. The shop's reader gives members so."""
    unsaid: list[str] = []
    """Fields that the input left out. An existing member keeps them; a new one takes ours.

    Where `title` is among them, the input knew only a store view's title, and the member must
    exist: see `skuway.product.compounds`.
    """
    id: int | None = None
    """The shop's id, where the input names the member by it."""


class Axis(Compound):
    """An attribute by which a configurable product's variants differ."""

    attribute: Reference
    label: str | None = None
    position: int | None = None
    titles: StoreTitles = {}


class Variant(Struct, omit_defaults=True):
    product: Reference
    """The child's SKU, or its entity id."""
    options: dict[str, Reference] = {}
    """The child's option on each axis, where the input states it."""


class BundleSelection(Compound):
    sku: str
    quantity: Decimal = Decimal(1)
    is_default: bool = False
    price: Decimal = Decimal(0)
    price_is_percent: bool = False
    can_change_quantity: bool = False
    position: int | None = None
    prices: WebsitePrices = {}


class BundleOption(Compound):
    title: str
    type: str = "select"
    required: bool = True
    position: int | None = None
    selections: list[BundleSelection] = []
    titles: StoreTitles = {}


OPTION_TYPES_WITH_CHOICES = ("drop_down", "radio", "checkbox", "multiple")
OPTION_TYPES_WITHOUT_CHOICES = ("field", "area", "file", "date", "date_time", "time")


class CustomOptionChoice(Compound):
    title: str
    price: Decimal | None = None
    price_is_percent: bool = False
    sku: str | None = None
    position: int | None = None
    titles: StoreTitles = {}
    prices: WebsitePrices = {}


class CustomOption(Compound):
    title: str
    type: str
    required: bool = True
    price: Decimal | None = None
    price_is_percent: bool = False
    sku: str | None = None
    max_characters: int | None = None
    file_extension: str | None = None
    image_size_x: int | None = None
    image_size_y: int | None = None
    position: int | None = None
    choices: list[CustomOptionChoice] = []
    titles: StoreTitles = {}
    prices: WebsitePrices = {}


class Download(Compound):
    """A downloadable product's link or sample. It has either a URL or a file."""

    title: str
    url: str | None = None
    file: str | None = None
    price: Decimal | None = None
    downloads: int | None = None
    shareable: int | None = None
    sample_url: str | None = None
    sample_file: str | None = None
    position: int | None = None
    titles: StoreTitles = {}
    prices: WebsitePrices = {}


class TaxRate(Struct, omit_defaults=True):
    country: str
    amount: Decimal
    region: Reference = 0
    """A state or province, by id or code; 0 means the whole country."""
    website: Reference = ADMIN


class FixedTax(Compound):
    """The amounts of one fixed product tax attribute, such as an eco-participation."""

    attribute: str
    rates: list[TaxRate] = []
    """An amount of 0 takes its rate away."""
    replaces_in: list[Reference] = []
    """The websites in which `rates` are all that remain."""


class AttributeFile(Struct, omit_defaults=True):
    """A file to copy into the shop's media. Its path there becomes the attribute's value."""

    attribute: str
    url: str
    store: str = ADMIN


class ProductChange(Struct, omit_defaults=True):
    sku: str
    action: Action = Action.UPSERT
    new_sku: str | None = None
    """Renames the product that has `sku`, which keeps its id. A rename never creates one."""
    type_id: str | None = None
    attribute_set: Reference | None = None
    values: dict[str, dict[str, Value]] = {}
    """By store view code, then by attribute code. Default values are under ADMIN."""
    websites: Members[Reference] | None = None
    categories: Members[Category] | None = None
    stock: dict[str, Value] = {}
    """By column of Magento's stock item: `qty`, `is_in_stock`, `min_qty` and so on."""
    sources: Members[SourceItem] | None = None
    images: Members[Image] | None = None
    links: dict[str, Members[Link]] = {}
    """By Magento's link type: `related`, `crosssell`, `upsell`, or `associated` (grouped)."""
    tier_prices: Members[TierPrice] | None = None
    axes: Members[Axis] | None = None
    variants: Members[Variant] | None = None
    bundle: Members[BundleOption] | None = None
    custom_options: Members[CustomOption] | None = None
    download_links: Members[Download] | None = None
    download_samples: Members[Download] | None = None
    fixed_taxes: Members[FixedTax] | None = None
    files: Members[AttributeFile] | None = None
    """Only between a delivery's reader and the hub's intake, which makes values of them."""
    edits: "ProductChange | None" = None
    """Set where the change is a row of our own export: the cells that a person has edited.

    An existing product takes only these. The rest of the change serves to create a missing one.
    """
    must_exist: bool = False
    """Refuse the change if the shop has no such SKU, where otherwise it would be created."""
    websites_if_new: list[Reference] = []
    """The websites that a new product joins when `websites` is absent."""
    keep_old_urls: bool | None = None
    """Whether an old URL key redirects to the new one. None follows the shop's setting."""
    refuses_taken_url_key: bool = False
    """Never append the SKU to a URL key that was made from the name, as Magento would not."""
    new_only: list[str] = []
    """The fields, as `skuway.product.fields` names them, that only a new product takes."""
    expected_quantities: dict[str, Decimal] | None = None
    """Its counts are written only if the shop holds these: by source, and "" for the stock item."""
    version: int | None = None
    """The hub's version that set its counts, by which a second try at them is known."""
    origin: Origin | None = None
    problems: list[Problem] = []
    """What a reader found. An error refuses the product; a warning goes on its receipt."""


def sku_key(sku: str) -> str:
    """Return the form in which SKUs are matched: trimmed, and without letter case."""
    return sku.strip().lower()
