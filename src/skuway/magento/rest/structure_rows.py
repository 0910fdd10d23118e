"""What the API shows of a shop's structure, as rows of Magento's tables."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from skuway.magento.rest.api import Api, ApiRefused, Filter, Json
from skuway.magento.sandbox.rows import Row, first_rows
from skuway.magento.schema import TABLES, VALUE_TYPES
from skuway.magento.structure.reading.sources import TABLE_SOURCE
from skuway.product.change import ADMIN
from skuway.product.shop_config import PRICE_SCOPE, PRODUCT_URL_SUFFIX, TIMEZONE
from skuway.product.structure_change import CATEGORY, PRODUCT

CATEGORY_TYPE, PRODUCT_TYPE = 3, 4
SCOPES = {"store": 0, "global": 1, "website": 2}
ALL_ATTRIBUTES = "Attributes"
"""The one group of a set, where its real groups were not read."""

_CATEGORY_SET = 3
_SAME_IN_EVERY_SHOP = (
    "catalog_product_link_type",
    "catalog_product_link_attribute",
    "cataloginventory_stock",
)
_STOCK_SETTINGS = ("manage_stock", "backorders", "min_qty", "notify_stock_qty")
_LISTS = ("select", "multiselect")


class StructureRows:
    """Reading groups, or categories' values, takes many calls. Only their writers need them."""

    def __init__(self, api: Api, *, groups: bool = False, category_values: bool = False) -> None:
        self._api = api
        self._wants_groups = groups
        self._wants_category_values = category_values

    def read(self) -> list[Row]:
        api = self._api
        self._stores, self._attributes, self._category_attributes = self._together(
            partial(api.get, "store/storeViews"),
            lambda: list(api.search("products/attributes", order="attribute_id")),
            self._of_categories,
        )
        # Magento answers for a disabled store view with an error.
        self._views = [one for one in self._stores if one["id"] and one.get("is_active", 1)]

        parts = (
            self._store_rows,
            self._attribute_rows,
            self._set_rows,
            self._category_rows,
            self._group_rows,
            self._inventory_rows,
            self._stock_settings,
            self._region_rows,
        )
        rows = [row for row in first_rows() if row[0] in _SAME_IN_EVERY_SHOP]
        return rows + [row for some in api.map(lambda part: list(part()), parts) for row in some]

    def _together(self, *calls: Callable[[], Any]) -> list[Any]:
        return self._api.map(lambda call: call(), calls)

    def _of_categories(self) -> list[Json]:
        if self._wants_category_values:
            return list(self._api.search("categories/attributes", order="attribute_id"))
        return [{"attribute_id": -1, "attribute_code": "name", "backend_type": "varchar"}]

    def _store_rows(self) -> Iterator[Row]:
        websites, groups, configs = self._api.map(
            self._api.get, ("store/websites", "store/storeGroups", "store/storeConfigs")
        )
        # The API does not say which website is the default. It is nearly always the first.
        first = min(one["id"] for one in websites if one["id"])
        for one in websites:
            is_default = one["id"] == first
            yield row("store_website", one, website_id=one["id"], is_default=is_default)
        for one in groups:
            yield row("store_group", one, group_id=one["id"])
        for one in self._stores:
            yield row("store", one, store_id=one["id"], group_id=one["store_group_id"])

        yield _setting(TIMEZONE, min(configs, key=lambda one: one["id"])["timezone"])
        active = {one["id"] for one in self._views}
        for rows in self._api.map(self._settings_of, [c for c in configs if c["id"] in active]):
            yield from rows

    def _settings_of(self, config: Json) -> list[Row]:
        settings = {
            "general/locale/code": config["locale"],
            "currency/options/base": config["base_currency_code"],
            "web/unsecure/base_url": config["secure_base_link_url"],
            "web/unsecure/base_media_url": config["secure_base_media_url"],
        }
        # No route gives the URL suffix, but this one shows a product's URL.
        query = {
            "storeId": config["id"],
            "currencyCode": config["base_currency_code"],
            "searchCriteria[pageSize]": 1,
        }
        with suppress(ApiRefused):
            for shown in (
                self._api.get("products-render-info", config["code"], query)["items"] or ()
            ):
                if "catalog/product/view" not in (path := shown["url"].partition("?")[0]):
                    suffix = re.search(r"(\.\w+|/)?$", path)
                    settings[PRODUCT_URL_SUFFIX] = suffix[0] if suffix else ""
        return [_setting(path, value, config["id"]) for path, value in settings.items()]

    def _attribute_rows(self) -> Iterator[Row]:
        for entity_type, attributes in (
            (PRODUCT_TYPE, self._attributes),
            (CATEGORY_TYPE, self._category_attributes),
        ):
            for one in attributes:
                yield from _attribute(entity_type, one)

        by_code = {one["attribute_code"]: one for one in self._attributes}
        yield _setting(PRICE_SCOPE, int(by_code["price"].get("scope") == "website"))
        for id_, name in _options(by_code.get("tax_class_id", {})).items():
            if id_:
                yield row("tax_class", class_id=id_, class_name=name, class_type="PRODUCT")
        for id_, name in _options(by_code.get("custom_design", {})).items():
            yield row("theme", theme_id=id_, theme_title=name, area="frontend")

        defaults: dict[int, str] = {}
        for one in filter(_has_own_options, self._attributes):
            for position, (id_, label) in enumerate(_options(one).items(), 1):
                defaults[id_] = label
                yield row("eav_attribute_option", one, option_id=id_, sort_order=position)
                yield row("eav_attribute_option_value", option_id=id_, store_id=0, value=label)
        for rows in self._api.map(partial(self._option_labels, defaults), self._views):
            yield from rows

    def _option_labels(self, defaults: dict[int, str], store: Json) -> list[Row]:
        lists = [Filter("frontend_input", ",".join(_LISTS), "in")]
        found = self._api.search(
            "products/attributes", lists, order="attribute_id", store=store["code"]
        )
        return [
            row("eav_attribute_option_value", option_id=id_, store_id=store["id"], value=label)
            for attribute in filter(_has_own_options, found)
            for id_, label in _options(attribute).items()
            if label != defaults.get(id_, label)
        ]

    def _set_rows(self) -> Iterator[Row]:
        api = self._api
        sets = list(api.search("products/attribute-sets/sets/list", order="attribute_set_id"))
        for id_, code, default_set in (
            (CATEGORY_TYPE, CATEGORY, _CATEGORY_SET),
            (PRODUCT_TYPE, PRODUCT, sets[0]["attribute_set_id"]),
        ):
            cells = {"entity_type_code": code, "default_attribute_set_id": default_set}
            yield row("eav_entity_type", cells, entity_type_id=id_)
        category_set = {"attribute_set_id": _CATEGORY_SET, "attribute_set_name": "Default"}
        yield row("eav_attribute_set", category_set, entity_type_id=CATEGORY_TYPE)
        yield from (row("eav_attribute_set", one, entity_type_id=PRODUCT_TYPE) for one in sets)

        ids = [one["attribute_set_id"] for one in sets]
        groups = [
            {
                "attribute_set_id": id_,
                "attribute_group_id": -id_,
                "attribute_group_name": ALL_ATTRIBUTES,
            }
            for id_ in ids
        ]
        if self._wants_groups:
            groups = [one for some in api.map(partial(groups_of, api), ids) for one in some]

        for position, (group, members) in enumerate(
            zip(groups, api.map(self._members, groups), strict=True)
        ):
            code = f"group-{group['attribute_group_id']}"
            yield row("eav_attribute_group", group, attribute_group_code=code, sort_order=position)
            for place, member in enumerate(members, 1):
                cells = {"attribute_id": member["attribute_id"], "sort_order": place}
                yield row("eav_entity_attribute", group | cells, entity_type_id=PRODUCT_TYPE)

    def _members(self, group: Json) -> list[Json]:
        if self._wants_groups:
            in_group = [Filter("attribute_group_id", group["attribute_group_id"])]
            return list(self._api.search("products/attributes", in_group, order="attribute_id"))
        path = f"products/attribute-sets/{group['attribute_set_id']}/attributes"
        members: list[Json] = self._api.get(path, query={"fields": "attribute_id"})
        return members

    def _category_rows(self) -> Iterator[Row]:
        stores = [{"id": 0, "code": ADMIN}, *self._views]
        attributes = {one["attribute_code"]: one for one in self._category_attributes}
        defaults: dict[tuple[int, str], object] = {}
        for store, found in zip(stores, self._api.map(self._categories, stores), strict=True):
            for category in found:
                id_ = category["id"]
                if not store["id"]:
                    cells = {"entity_id": id_, "attribute_set_id": _CATEGORY_SET}
                    yield row("catalog_category_entity", category | cells, children_count=0)

                for code, value in (category | custom_attributes(category)).items():
                    value = ",".join(map(str, value)) if isinstance(value, list) else value
                    backend = attributes.get(code, {}).get("backend_type")
                    if backend in VALUE_TYPES and value not in (None, defaults.get((id_, code))):
                        cells = {"entity_id": id_, "store_id": store["id"], "value": value}
                        yield row(f"catalog_category_entity_{backend}", attributes[code] | cells)
                        if not store["id"]:
                            defaults[id_, code] = value

    def _categories(self, store: Json) -> list[Json]:
        if self._wants_category_values:
            return list(self._api.search("categories/list", order="entity_id", store=store["code"]))
        return list(_flattened(self._api.get("categories", store["code"], {"rootCategoryId": 1})))

    def _group_rows(self) -> Iterator[Row]:
        for one in self._api.search("customerGroups/search", order="id"):
            cells = {"customer_group_id": one["id"], "customer_group_code": one["code"]}
            yield row("customer_group", one | cells)

    def _inventory_rows(self) -> Iterator[Row]:
        try:
            sources = list(self._api.search("inventory/sources", order="source_code"))
        except ApiRefused as error:
            if error.status == 404:
                # The shop runs without MSI.
                return
            raise

        yield from (
            row("inventory_source", {"country_id": "", "postcode": ""} | one) for one in sources
        )
        for stock in self._api.search("inventory/stocks", order="stock_id"):
            yield row("inventory_stock", stock)
            for channel in extensions(stock).get("sales_channels", ()):
                yield row("inventory_stock_sales_channel", channel, stock_id=stock["stock_id"])
        for link in self._api.search("inventory/stock-source-links", order="link_id"):
            yield row("inventory_source_stock_link", link)

    def _stock_settings(self) -> Iterator[Row]:
        """A stock item that follows the shop's settings shows their values as its own."""
        items = stock_item_page(self._api, 1, 50)[0]
        for name in _STOCK_SETTINGS:
            if item := next((one for one in items if one[f"use_config_{name}"]), None):
                yield _setting(f"cataloginventory/item_options/{name}", item[name] + 0)

    def _region_rows(self) -> Iterator[Row]:
        if any(one.get("frontend_input") == "weee" for one in self._attributes):
            for country in self._api.get("directory/countries"):
                for region in country.get("available_regions", ()):
                    cells = {"region_id": region["id"], "country_id": country["id"]}
                    yield row("directory_country_region", region | cells)


def row(table: str, source: Json | None = None, /, **cells: object) -> Row:
    """Take from an API object the fields that are named as the table's columns."""
    columns = TABLES[table].columns
    given = ((source or {}) | cells).items()
    return table, {name: value for name, value in given if name in columns and value is not None}


def extensions(item: Json) -> Json:
    # PHP writes an empty object as a list.
    return item.get("extension_attributes") or {}


def custom_attributes(item: Json) -> Json:
    return {one["attribute_code"]: one.get("value") for one in item.get("custom_attributes", ())}


def groups_of(api: Api, set_id: int) -> list[Json]:
    """This filter takes one set, whatever its condition."""
    in_set = [Filter("attribute_set_id", set_id)]
    return list(api.search("products/attribute-sets/groups/list", in_set))


def stock_item_page(api: Api, number: int, size: int) -> tuple[list[Json], int]:
    """The report of low stock is the only route that lists stock items."""
    query = {"scopeId": 0, "qty": 10**9, "currentPage": number, "pageSize": size}
    reply = api.get("stockItems/lowStock/", query=query)
    return reply["items"] or [], reply["total_count"]


def _setting(path: str, value: object, store_id: int = 0) -> Row:
    scope = "stores" if store_id else "default"
    return row("core_config_data", scope=scope, scope_id=store_id, path=path, value=str(value))


def _attribute(entity_type: int, attribute: Json) -> Iterator[Row]:
    label = attribute.get("default_frontend_label")
    yield row("eav_attribute", attribute, entity_type_id=entity_type, frontend_label=label)
    yield row(
        "catalog_eav_attribute",
        attribute,
        is_global=SCOPES[attribute.get("scope", "store")],
        apply_to=",".join(attribute.get("apply_to", ())) or None,
    )
    for one in attribute.get("frontend_labels", ()):
        yield row("eav_attribute_label", attribute, store_id=one["store_id"], value=one["label"])


def _has_own_options(attribute: Json) -> bool:
    model = attribute.get("source_model", "").lstrip("\\")
    return attribute.get("frontend_input") in _LISTS and model in ("", TABLE_SOURCE)


def _options(attribute: Json) -> dict[int, str]:
    options = attribute.get("options", ())
    return {int(one["value"]): one["label"] for one in options if str(one["value"]).isdecimal()}


def _flattened(node: Json, above: str = "") -> Iterator[Json]:
    path = f"{above}{node['id']}"
    children = node.pop("children_data", ())
    yield node | {"path": path}
    for child in children:
        yield from _flattened(child, f"{path}/")
