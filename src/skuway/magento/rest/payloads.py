"""A product's parts in the form that Magento's product save takes."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from skuway.magento.rest.api import Json
from skuway.magento.rest.product_rows import ALL_GROUPS, OWN_FIELDS
from skuway.magento.rest.states import State
from skuway.product.change import (
    BundleOption,
    CustomOption,
    CustomOptionChoice,
    Download,
    Members,
    WebsitePrice,
)
from skuway.product.compounds import parts
from skuway.product.structure import Structure
from skuway.product.validation.places import Stored

PART_FIELDS = {
    "custom_options": "options",
    "bundle": "bundle_product_options",
    "download_links": "downloadable_product_links",
    "download_samples": "downloadable_product_samples",
}
_OUTSIDE_EXTENSIONS = ("options", "product_links", "media_gallery_entries", "tier_prices")
_SHAREABLE_AS_CONFIGURED = 2

_IdOf = Callable[[Any, str], Json]
_Builder = Callable[[State, str, Any, _IdOf], Json]


def product_payload(sku: str, values: Mapping[str, Any], fields: Json) -> Json:
    """Put each value and list where the API wants it. None clears a value."""
    product: Json = {"sku": sku, "custom_attributes": [], "extension_attributes": {}}
    for code, value in values.items():
        if code in OWN_FIELDS:
            product[code] = value
        else:
            text = f"{value:f}" if isinstance(value, Decimal) else value
            product["custom_attributes"].append({"attribute_code": code, "value": text})
    for name, value in fields.items():
        is_own = name in (*_OUTSIDE_EXTENSIONS, "id", "type_id", "attribute_set_id")
        (product if is_own else product["extension_attributes"])[name] = value
    return {"product": product}


def listed(members: Members[Any] | None) -> list[Any]:
    return members.put if members else []


def category_links(state: State) -> list[Json]:
    return [
        {"category_id": str(one.reference), "position": one.position or 0}
        for one in listed(state.product.categories)
    ]


def product_links(state: State) -> list[Json]:
    """If one link had no position, Magento would renumber all of its type."""
    found = []
    for kind, members in state.product.links.items():
        last = max((link.position or 0 for link in members.put), default=0)
        for link in members.put:
            last += link.position is None
            one: Json = {
                "sku": state.product.sku,
                "link_type": kind,
                "linked_product_sku": link.sku,
            }
            one["position"] = last if link.position is None else link.position
            if kind == "associated":
                one["extension_attributes"] = {"qty": link.quantity or 0}
            found.append(one)
    return found


def tier_prices(state: State) -> list[Json]:
    return [
        {
            "customer_group_id": ALL_GROUPS if tier.group is None else tier.group,
            "qty": tier.quantity,
            "value": tier.price or 0,
            "extension_attributes": {"website_id": tier.website}
            | ({"percentage_value": tier.percent} if tier.percent else {}),
        }
        for tier in listed(state.product.tier_prices)
    ]


def listed_tier_prices(structure: Structure, state: State) -> list[Json]:
    """The list route spells a tier price otherwise than the product save."""
    return [
        {
            "sku": state.product.sku,
            "price": tier.percent or tier.price,
            "price_type": "discount" if tier.percent else "fixed",
            "website_id": tier.website,
            "customer_group": structure.customer_groups.get(tier.group, "ALL GROUPS"),
            "quantity": tier.quantity,
        }
        for tier in listed(state.product.tier_prices)
    ]


def axes(structure: Structure, state: State) -> list[Json]:
    """Magento insists on an axis's values, and then takes them from the variants."""
    variants = listed(state.product.variants)
    return [
        {
            "attribute_id": str(structure.attributes[axis.attribute].id),
            "label": axis.label or structure.attributes[axis.attribute].label,
            "position": axis.position or 0,
            "values": [
                {"value_index": variants[0].options.get(axis.attribute, 0) if variants else 0}
            ],
        }
        for axis in listed(state.product.axes)
    ]


def part(name: str, state: State, before: State) -> list[Json]:
    """Return the options or downloads. Those that the shop has keep their ids."""
    held = before.parts[name]
    ids = {(type(one), one.id) for member in held for one in (member, *parts(member))}

    def id_of(member: Any, key: str) -> Json:
        return {key: member.id} if (type(member), member.id) in ids else {}

    builders: dict[str, _Builder] = {"custom_options": _custom_option, "bundle": _bundle_option}
    build = builders.get(name, _download)
    return [build(state, name, member, id_of) for member in state.parts[name]]


def scoped_fields(member: Any, store: str, website: str, is_priced: bool) -> Json:
    """Return what a store view is to show of an option, a choice, a selection or a download."""
    fields: Json = {}
    if hasattr(member, "titles"):
        fields["title"] = member.titles.get(store) or member.title
    if is_priced and hasattr(member, "prices"):
        default = WebsitePrice(
            member.price or Decimal(0), getattr(member, "price_is_percent", False)
        )
        price = member.prices.get(website) or default
        fields["price"] = price.amount
        if isinstance(member, CustomOption | CustomOptionChoice):
            fields["price_type"] = "percent" if price.is_percent else "fixed"
        elif not isinstance(member, Download):
            fields["price_type"] = int(price.is_percent)
    return fields


def is_priced(name: str, member: Any, state: State) -> bool:
    if name == "bundle":
        return state.default("price_type") == 1
    return name != "download_samples" and not getattr(member, "choices", None)


def stock_changes(before: Json, after: Json) -> Json:
    """Leave out a setting that the shop's own overrules: the API would never show it."""
    return {
        name: value
        for name, value in after.items()
        if (value != before.get(name) and not after.get(_switch_of(name)))
        or (before.get(_switch_of(name)) and not after.get(_switch_of(name)))
    }


def date_guard(has_special_price: bool, start: Stored) -> dict[str, Stored]:
    """Magento starts a special price today if a save leaves its start date unset."""
    return {"special_from_date": start or ""} if has_special_price else {}


def _switch_of(setting: str) -> str:
    return f"use_config_{setting}".replace("enable_qty_increments", "enable_qty_inc")


def _custom_option(state: State, name: str, option: CustomOption, id_of: _IdOf) -> Json:
    payload = {
        **id_of(option, "option_id"),
        **scoped_fields(option, "", "", not option.choices),
        "product_sku": state.product.sku,
        "type": option.type,
        "sort_order": option.position or 0,
        "is_require": option.required,
        "sku": option.sku,
        "max_characters": option.max_characters or 0,
        "file_extension": option.file_extension,
        "image_size_x": option.image_size_x or 0,
        "image_size_y": option.image_size_y or 0,
    }
    values = [
        {
            **id_of(choice, "option_type_id"),
            **scoped_fields(choice, "", "", is_priced=True),
            "sort_order": choice.position or 0,
            "sku": choice.sku,
        }
        for choice in option.choices
    ]
    return payload | ({"values": values} if values else {})


def _bundle_option(state: State, name: str, option: BundleOption, id_of: _IdOf) -> Json:
    links = [
        {
            **id_of(selection, "id"),
            **id_of(option, "option_id"),
            "price": 0,
            "price_type": 0,
            **scoped_fields(selection, "", "", is_priced(name, selection, state)),
            "sku": selection.sku,
            "qty": selection.quantity,
            "position": selection.position or 0,
            "is_default": selection.is_default,
            "can_change_quantity": int(selection.can_change_quantity),
        }
        for selection in option.selections
    ]
    return {
        **id_of(option, "option_id"),
        "sku": state.product.sku,
        "title": option.title,
        "type": option.type,
        "required": option.required,
        "position": option.position or 0,
        "product_links": links,
    }


def _download(state: State, name: str, download: Download, id_of: _IdOf) -> Json:
    def place(prefix: str, url: str | None, file: str | None) -> Json:
        kind = "url" if url else "file"
        return {f"{prefix}_type": kind, f"{prefix}_{kind}": url or file} if url or file else {}

    payload = {
        **id_of(download, "id"),
        "title": download.title,
        "sort_order": download.position or 0,
    }
    if name == "download_samples":
        return payload | place("sample", download.url, download.file)
    return {
        **payload,
        **place("link", download.url, download.file),
        **place("sample", download.sample_url, download.sample_file),
        "price": download.price or 0,
        "number_of_downloads": download.downloads or 0,
        "is_shareable": _SHAREABLE_AS_CONFIGURED
        if download.shareable is None
        else download.shareable,
    }
