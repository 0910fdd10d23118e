"""What the API shows of a product, as rows of Magento's tables."""

import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from skuway.magento.reader.relations import LINK_TYPES
from skuway.magento.rest.api import Json
from skuway.magento.rest.fetching import Fetched, listed_prices
from skuway.magento.rest.structure_rows import custom_attributes, extensions, row
from skuway.magento.sandbox.rows import Row
from skuway.product.structure import Scope, Structure
from skuway.product.validation.fixed_taxes import tax_attributes
from skuway.product.validation.places import VALUE_BACKENDS, Stored, stored_default

ALL_GROUPS = 32000
OWN_FIELDS = ("name", "price", "status", "visibility", "weight")
"""The attributes that stand outside `custom_attributes`."""

_NOT_VISIBLE = 1
_LINK_TYPE_IDS = {name: id_ for id_, name in LINK_TYPES.items()}


def shown_values(structure: Structure, product: Json) -> dict[str, Stored]:
    """Return a product's values in the scope that it was read in, as their tables hold them."""
    given = custom_attributes(product) | {name: product.get(name) for name in OWN_FIELDS}
    for code in computed_codes(product["type_id"], given):
        del given[code]
    return {
        code: stored_default(attribute, str(value))
        for code, value in given.items()
        if (attribute := structure.attributes.get(code))
        and attribute.backend in VALUE_BACKENDS
        and isinstance(value, str | int | Decimal)
        and value not in ("", "no_selection")
    }


def computed_codes(type_id: str | None, values: Json) -> list[str]:
    """Name the attributes for which the API gives a figure made of the children's."""
    if type_id == "bundle":
        return [code for code in ("price", "weight") if str(values.get(f"{code}_type")) != "1"]
    return ["price"] if type_id == "configurable" else []


def entity_row(product: Json) -> Row:
    flags = custom_attributes(product)
    cells = {name: flags.get(name) for name in ("has_options", "required_options")}
    return row("catalog_product_entity", product | cells, entity_id=product["id"])


class ProductRows:
    def __init__(
        self,
        structure: Structure,
        link_attributes: dict[tuple[int, str], int],
        new_id: Callable[[], int],
    ) -> None:
        self._structure = structure
        self._link_attributes = link_attributes
        self._new_id = new_id
        self._websites = {store.id: store.website_id for store in structure.stores}

    def of(self, product: Fetched, id_of: Callable[[str], int | None]) -> Iterator[Row]:
        """`id_of` finds the other products that this one names."""
        id_, default = product.id, product.default
        own = extensions(default)
        yield from self._values(product)
        for website_id in own.get("website_ids", ()):
            yield row("catalog_product_website", product_id=id_, website_id=website_id)
        for link in own.get("category_links", ()):
            yield row("catalog_category_product", link, product_id=id_)
        if product.stock_item:
            yield row("cataloginventory_stock_item", product.stock_item)

        yield from _tier_prices(default)
        yield from self._fixed_taxes(default)
        yield from _gallery(product, self._structure.attributes["media_gallery"].id)
        yield from self._links(default, id_of)
        yield from _variants(default)
        yield from self._custom_options(product)
        yield from self._bundle(product, id_of)
        yield from self._downloads(product)

    def _values(self, product: Fetched) -> Iterator[Row]:
        structure = self._structure
        defaults = shown_values(structure, product.default)
        values: dict[tuple[str, int], object] = {(code, 0): one for code, one in defaults.items()}
        exact = listed_prices(structure, product.default["type_id"])
        for store_id, view in product.views.items():
            for code, value in shown_values(structure, view).items():
                is_global = structure.attributes[code].scope is Scope.GLOBAL
                if value != defaults.get(code) and not is_global and code not in exact:
                    values[code, store_id] = value
        for code, store_id, amount in product.own_prices:
            if (
                code in structure.attributes
                and structure.attributes[code].scope is not Scope.GLOBAL
            ):
                values[code, store_id] = amount

        for (code, store_id), cell in values.items():
            attribute = structure.attributes[code]
            cells = {"attribute_id": attribute.id, "store_id": store_id, "value": cell}
            yield row(f"catalog_product_entity_{attribute.backend}", cells, entity_id=product.id)

        # The API does not show URL rewrites. These are the ones that Magento makes.
        for store in structure.stores:
            key, visibility = (
                values.get((code, store.id), defaults.get(code))
                for code in ("url_key", "visibility")
            )
            is_there = store.website_id in extensions(product.default).get("website_ids", ())
            if store.id and is_there and key and visibility != _NOT_VISIBLE:
                yield url_row("product", product.id, f"{key}{store.product_url_suffix}", store.id)

    def _fixed_taxes(self, product: Json) -> Iterator[Row]:
        for attribute in tax_attributes(self._structure):
            for rate in custom_attributes(product).get(attribute.code) or ():
                rate = json.loads(rate) if isinstance(rate, str) else rate
                yield row("weee_tax", rate, entity_id=product["id"], attribute_id=attribute.id)

    def _links(self, product: Json, id_of: Callable[[str], int | None]) -> Iterator[Row]:
        for link in product.get("product_links", ()):
            type_id = _LINK_TYPE_IDS.get(link["link_type"])
            target = id_of(link["linked_product_sku"])
            if not (type_id and target):
                continue

            cells = {
                "link_id": self._new_id(),
                "link_type_id": type_id,
                "product_id": product["id"],
            }
            yield row("catalog_product_link", cells, linked_product_id=target)
            for backend, code, value in (
                ("int", "position", link.get("position")),
                ("decimal", "qty", extensions(link).get("qty")),
            ):
                if value is not None and (id_ := self._link_attributes.get((type_id, code))):
                    table = f"catalog_product_link_attribute_{backend}"
                    yield row(table, cells, product_link_attribute_id=id_, value=value)
            if link["link_type"] == "associated":
                yield row("catalog_product_relation", parent_id=product["id"], child_id=target)

    def _custom_options(self, product: Fetched) -> Iterator[Row]:
        for store_id, option, default in _in_scopes(product, "option_id", _custom_options):
            if not store_id:
                yield row("catalog_product_option", option, product_id=product.id)
            yield from _own(store_id, option, default, "catalog_product_option")

        for store_id, choice, default in _in_scopes(product, "option_type_id", _choices):
            if not store_id:
                yield row("catalog_product_option_type_value", choice)
            yield from _own(store_id, choice, default, "catalog_product_option_type")

    def _bundle(self, product: Fetched, id_of: Callable[[str], int | None]) -> Iterator[Row]:
        parent = {"parent_id": product.id, "parent_product_id": product.id}
        for store_id, option, default in _in_scopes(product, "option_id", _bundle_options):
            if not store_id:
                yield row("catalog_product_bundle_option", option | parent)
            if _differs(option, default, "title"):
                yield row("catalog_product_bundle_option_value", option | parent, store_id=store_id)

        is_fixed = "price" not in computed_codes("bundle", custom_attributes(product.default))
        for store_id, link, default in _in_scopes(product, "id", _selections):
            cells = parent | {
                "selection_id": link["id"],
                "selection_price_value": (link.get("price") or 0) if is_fixed else 0,
                "selection_price_type": link.get("price_type") or 0,
                "selection_qty": link.get("qty"),
                "selection_can_change_qty": link.get("can_change_quantity"),
            }
            if not store_id and (child := id_of(link["sku"])):
                yield row("catalog_product_bundle_selection", link | cells, product_id=child)
                yield row("catalog_product_relation", parent, child_id=child)
            elif store_id and is_fixed and _differs(link, default, "price", "price_type"):
                website_id = self._websites[store_id]
                yield row("catalog_product_bundle_selection_price", cells, website_id=website_id)

    def _downloads(self, product: Fetched) -> Iterator[Row]:
        for kind in ("link", "sample"):

            def members(one: Json, kind: str = kind) -> Any:
                return extensions(one).get(f"downloadable_product_{kind}s", ())

            for store_id, member, default in _in_scopes(product, "id", members):
                cells = member | {f"{kind}_id": member["id"], "product_id": product.id}
                if not store_id:
                    yield row(f"downloadable_{kind}", cells)
                if _differs(member, default, "title"):
                    yield row(f"downloadable_{kind}_title", cells, store_id=store_id)
                if kind == "link" and _differs(member, default, "price"):
                    yield row("downloadable_link_price", cells, website_id=self._websites[store_id])


def url_row(kind: str, id_: int, path: str, store_id: int) -> Row:
    target = f"catalog/{kind}/view/id/{id_}"
    cells = {"entity_type": kind, "entity_id": id_, "request_path": path, "target_path": target}
    return row("url_rewrite", cells, store_id=store_id, is_autogenerated=1)


def _in_scopes(
    product: Fetched, key: str, members: Callable[[Json], Any]
) -> Iterator[tuple[int, Json, Json | None]]:
    """Yield each member of a list in each scope, and for a store view also the default member."""
    defaults = {one[key]: one for one in members(product.default)}
    yield from ((0, one, None) for one in defaults.values())
    for store_id, view in product.views.items():
        yield from (
            (store_id, one, defaults[one[key]]) for one in members(view) if one[key] in defaults
        )


def _differs(member: Json, default: Json | None, *names: str) -> bool:
    return default is None or any(member.get(name) != default.get(name) for name in names)


def _own(store_id: int, member: Json, default: Json | None, stem: str) -> Iterator[Row]:
    if _differs(member, default, "title"):
        yield row(f"{stem}_title", member, store_id=store_id)
    if member.get("price") is not None and _differs(member, default, "price", "price_type"):
        yield row(f"{stem}_price", member, store_id=store_id)


def _custom_options(product: Json) -> Any:
    return product.get("options", ())


def _choices(product: Json) -> list[Json]:
    return [
        choice | {"option_id": option["option_id"]}
        for option in _custom_options(product)
        for choice in option.get("values", ())
    ]


def _bundle_options(product: Json) -> Any:
    return extensions(product).get("bundle_product_options", ())


def _selections(product: Json) -> list[Json]:
    return [link for option in _bundle_options(product) for link in option.get("product_links", ())]


def _tier_prices(product: Json) -> Iterator[Row]:
    for tier in product.get("tier_prices", ()):
        is_for_all = tier["customer_group_id"] == ALL_GROUPS
        cells = {"all_groups": is_for_all, "website_id": 0, "entity_id": product["id"]}
        group = 0 if is_for_all else tier["customer_group_id"]
        table = "catalog_product_entity_tier_price"
        yield row(table, tier | cells | extensions(tier), customer_group_id=group)


def _gallery(product: Fetched, attribute_id: int) -> Iterator[Row]:
    table = "catalog_product_entity_media_gallery"
    for store_id, entry, default in _in_scopes(
        product, "id", lambda one: one.get("media_gallery_entries", ())
    ):
        cells = entry | {"value_id": entry["id"], "entity_id": product.id}
        if not store_id:
            yield row(table, cells, attribute_id=attribute_id, value=entry["file"], disabled=0)
            yield row(f"{table}_value_to_entity", cells)
        if default is None or gallery_details(entry) != gallery_details(default):
            yield row(f"{table}_value", cells, store_id=store_id, label=entry.get("label") or None)


def gallery_details(entry: Json) -> tuple[str, int, bool]:
    return entry.get("label") or "", entry.get("position") or 0, bool(entry.get("disabled"))


def _variants(product: Json) -> Iterator[Row]:
    own, id_ = extensions(product), product["id"]
    for axis in own.get("configurable_product_options", ()):
        cells = axis | {"product_super_attribute_id": axis["id"], "product_id": id_}
        yield row("catalog_product_super_attribute", cells)
        yield row(
            "catalog_product_super_attribute_label", cells, store_id=0, value=axis.get("label")
        )
    for child in own.get("configurable_product_links", ()):
        yield row("catalog_product_super_link", parent_id=id_, product_id=child)
        yield row("catalog_product_relation", parent_id=id_, child_id=child)
