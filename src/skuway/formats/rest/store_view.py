"""Options, downloads and fixed taxes under a store view's route, such as `/rest/fr/V1`.

As in Magento, a member that is named by its id takes the title for that store view alone, and
the price for its website. One without an id is new, so what it gives is the default.
"""

from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from skuway.product.change import ADMIN, Axis, ProductChange, WebsitePrice
from skuway.product.compounds import parts, with_parts
from skuway.product.structure import Scope, Store, Structure
from skuway.product.website_prices import has_website_prices


def narrow(change: ProductChange, view: Store, structure: Structure) -> None:
    found = structure.website(view.website_id)
    website = found.code if found and has_website_prices(structure) else None

    for members in (
        *(change.custom_options, change.bundle, change.axes),
        *(change.download_links, change.download_samples),
    ):
        if members:
            members.put = [_in_view(member, view.code, website) for member in members.put]

    for tax in change.fixed_taxes.put if change.fixed_taxes else ():
        if structure.attributes[tax.attribute].scope is not Scope.GLOBAL:
            tax.whole, tax.replaces_in = False, [ADMIN, view.website_id]


def _in_view(member: Any, store: str, website: str | None) -> Any:
    if isinstance(member, Axis):
        titles = {store: member.label} if member.label else {}
        return replace(member, titles=titles, unsaid=["label"])
    if member.id is None:
        return member

    member = with_parts(replace(member), [_in_view(one, store, website) for one in parts(member)])
    member.unsaid = []
    if hasattr(member, "titles"):
        member.titles = {store: member.title}
        member.unsaid += ["title"]
    if website and getattr(member, "price", None) is not None:
        is_percent = getattr(member, "price_is_percent", False)
        member.prices = {website: WebsitePrice(member.price or Decimal(0), is_percent)}
        member.unsaid += ["price", "price_is_percent"]
    return member
