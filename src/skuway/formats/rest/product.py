"""One item of a bulk request as a change, under the rules of Magento's product repository.

They differ from the CSV import's: options are ids, a list replaces the old one, a time of day is
UTC, and a new product joins the websites of the route's store view.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from skuway.formats.rest import lists, scalars, store_view
from skuway.formats.rest.fixed_taxes import fixed_tax
from skuway.formats.rest.shapes import RestItem, RestProduct
from skuway.product.change import ADMIN, Category, Members, ProductChange, Reference, Value
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Refused
from skuway.product.structure import Attribute, Structure
from skuway.product.validation.fixed_taxes import TAX_INPUT

_OWN_FIELDS = ("name", "price", "weight", "status", "visibility")
_ECHOED = ("has_options", "required_options", "url_path")
"""Magento lists these in a product that it gives out, and works them out itself."""
_SET_ELSEWHERE = ("quantity_and_stock_status", "tier_price", "media_gallery", "gallery")


def to_change(
    item: RestItem, structure: Structure, store: str = "all", origin: Origin | None = None
) -> ProductChange:
    """Never raises: what is wrong with a value is among the change's problems."""
    product = item.product
    view = structure.store(store)
    scope = ADMIN if store.lower() == "all" else view.code if view else store
    change = ProductChange("", origin=origin)

    read_identity = partial(_read_identity, item.sku)
    for read in (read_identity, partial(_read_values, scope, structure), *lists.READERS):
        try:
            read(product, change)
        except Refused as refused:
            change.problems.append(refused.problem)

    for image in change.images.put if change.images else ():
        image.store = scope
    if view and view.id:
        store_view.narrow(change, view, structure)
    if change.websites is None:
        every = [website.id for website in structure.websites if website.id]
        change.websites_if_new = [view.website_id] if view and view.website_id else [*every]
    if change.problems:
        sku = change.sku or None
        change.problems = [replace(one, sku=sku, origin=origin) for one in change.problems]
    return change


def _read_identity(route_sku: Any, product: RestProduct, change: ProductChange) -> None:
    change.sku = (scalars.text("sku", route_sku) or scalars.text("sku", product.sku) or "").strip()
    change.type_id = (scalars.text("type_id", product.type_id) or "").strip().lower() or None
    change.attribute_set = scalars.whole_number("attribute_set_id", product.attribute_set_id)


def _read_values(
    scope: str, structure: Structure, product: RestProduct, change: ProductChange
) -> None:
    values: dict[str, Value] = {}
    for code, value in _named_values(product, scope):
        attribute = structure.attributes.get(code) or structure.attribute(code)
        if code == "save_rewrites_history":
            change.keep_old_urls = scalars.flag(code, value)
        elif code == "category_ids":
            ids = [Category(scalars.identifier(code, one)) for one in _members(value)]
            change.categories = Members(ids, exact=True)
        elif attribute and attribute.input == TAX_INPUT:
            change.fixed_taxes = change.fixed_taxes or Members()
            change.fixed_taxes.put.append(fixed_tax(attribute.code, value))
        elif attribute and attribute.backend != "static" and code not in _SET_ELSEWHERE:
            if code not in _ECHOED:
                values[attribute.code] = _value(attribute, value)
        elif code not in _ECHOED:
            cause = (
                Message("It is set through another field.")
                if attribute
                else Message("The shop has no such one.")
            )
            cause = Message("The attribute is not imported. %(cause)s", cause=cause)
            change.problems.append(Problem("unknown_attribute", cause, field=code, warning=True))
    if values:
        change.values[scope] = values


def _named_values(product: RestProduct, scope: str) -> Iterator[tuple[str, Any]]:
    custom = product.custom_attributes or {}
    if isinstance(custom, dict):
        yield from custom.items()
    else:
        yield from ((one.attribute_code, one.value) for one in custom)

    for code in _OWN_FIELDS:
        value = getattr(product, code)
        # Many clients write null for what they do not know, and these two always have a value.
        is_unknown = value is None and scope == ADMIN and code in ("status", "visibility")
        if value is not UNSET and not is_unknown:
            yield code, value


def _value(attribute: Attribute, value: Any) -> Any:
    if value is None or value == "":
        return None
    if attribute.input == "multiselect":
        return [_option(member) for member in _members(value)] or None
    if attribute.input == "select":
        return _option(value)
    if attribute.input == "datetime" and isinstance(value, str):
        with suppress(ValueError):
            if (moment := datetime.fromisoformat(value)).tzinfo is None:
                return f"{moment}+00:00"
    if attribute.input == "boolean":
        return scalars.as_whole(value)
    return int(value) if isinstance(value, bool) else value


def _members(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [one.strip() for one in str(value).split(",") if one.strip()]


def _option(value: Any) -> Reference:
    text = str(int(value) if isinstance(value, bool) else scalars.as_whole(value))
    return int(text) if len(text) < 10 and text.isdecimal() else text
