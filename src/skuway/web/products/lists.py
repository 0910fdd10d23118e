"""A product's prices, taxes, options and downloads, as the API gives and takes them."""

from decimal import Decimal
from typing import Annotated, Any

import msgspec
from pydantic import ConfigDict, Field

from skuway.product import change, limits
from skuway.product.change import Members, ProductChange
from skuway.product.compounds import as_whole
from skuway.web.parameters import Body
from skuway.web.products.bodies import Name, Number

Amount = Annotated[Decimal, Field(allow_inf_nan=False)]
Reference = Number | Name

_SHORT_LIST = Field(max_length=limits.LIST_MEMBERS)


class _Member(Body):
    model_config = ConfigDict(from_attributes=True)


class TierPrice(_Member):
    quantity: Amount
    price: Amount | None = None
    percent: Amount | None = Field(None, description="A discount, in place of `price`.")
    website: Reference = Field(0, description="0 is all websites.")
    group: Reference | None = Field(None, description="A customer group. Null is all of them.")


class TaxRate(_Member):
    country: Name
    amount: Amount
    region: Reference = Field(0, description="An id, or a code as text. 0 is the whole country.")
    website: Reference = 0


class FixedTax(_Member):
    attribute: Name
    rates: Annotated[list[TaxRate], _SHORT_LIST]


class WebsitePrice(_Member):
    amount: Amount
    is_percent: bool = False


class _Titled(_Member):
    id: Number | None = Field(None, description="The shop's. Without it, the title tells which.")
    title: Name
    titles: dict[Name, Name | None] = Field({}, description="By store view code.")


class _Priced(_Member):
    prices: dict[Name, WebsitePrice | None] = Field({}, description="By website code.")


class CustomOptionChoice(_Titled, _Priced):
    price: Amount | None = None
    price_is_percent: bool = False
    sku: Name | None = None


class CustomOption(CustomOptionChoice):
    type: Name
    required: bool = True
    max_characters: Number | None = None
    file_extension: Name | None = None
    image_size_x: Number | None = None
    image_size_y: Number | None = None
    choices: Annotated[list[CustomOptionChoice], _SHORT_LIST] = []


class BundleSelection(_Priced):
    sku: Name
    quantity: Amount = Decimal(1)
    is_default: bool = False
    price: Amount = Decimal(0)
    price_is_percent: bool = False
    can_change_quantity: bool = False


class BundleOption(_Titled):
    type: Name = "select"
    required: bool = True
    selections: Annotated[list[BundleSelection], _SHORT_LIST] = []


class Download(_Titled, _Priced):
    url: Name | None = None
    file: Name | None = Field(None, description="Its path in the shop's media, in place of `url`.")
    price: Amount | None = None
    downloads: Number | None = Field(None, description="How often it may be fetched. 0: always.")
    shareable: Number | None = None
    sample_url: Name | None = None
    sample_file: Name | None = None


class Lists(Body):
    """Each list that is given replaces the product's, in its order."""

    tier_prices: Annotated[list[TierPrice], _SHORT_LIST] | None = None
    fixed_taxes: Annotated[list[FixedTax], _SHORT_LIST] | None = None
    custom_options: Annotated[list[CustomOption], _SHORT_LIST] | None = None
    bundle: Annotated[list[BundleOption], _SHORT_LIST] | None = None
    download_links: Annotated[list[Download], _SHORT_LIST] | None = None
    download_samples: Annotated[list[Download], _SHORT_LIST] | None = None

    def put_lists_in(self, product: ProductChange) -> None:
        for name, kind in _KINDS.items():
            if (given := getattr(self, name)) is not None:
                rows = _with_positions([member.model_dump() for member in given])
                members = [as_whole(msgspec.convert(row, kind)) for row in rows]
                setattr(product, name, Members(members, exact=True))


_KINDS: dict[str, type] = {
    "tier_prices": change.TierPrice,
    "fixed_taxes": change.FixedTax,
    "custom_options": change.CustomOption,
    "bundle": change.BundleOption,
    "download_links": change.Download,
    "download_samples": change.Download,
}


def lists_of(product: ProductChange) -> dict[str, Any]:
    """Return each list in the form in which it can be sent back."""
    held = {name: (getattr(product, name) or Members()).put for name in _KINDS}
    return Lists.model_validate(held).model_dump()


def _with_positions(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    for position, row in enumerate(rows, 1):
        row["position"] = position
        _with_positions(row.get("choices") or row.get("selections") or [])
    return rows
