"""Reading categories and options in full, for the pages that edit them."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import partial

from skuway.magento.database.connection import Connection
from skuway.magento.database.shop import Shop
from skuway.magento.schema import VALUE_TYPES
from skuway.product.change import ADMIN, Value
from skuway.product.structure import Attribute, Scope
from skuway.product.structure_change import CATEGORY
from skuway.product.structure_details import (
    CATEGORY_FLAGS,
    CATEGORY_TEXTS,
    AttributeOptions,
    CategoryDetails,
    CategoryUrl,
    OptionDetails,
    SwatchKind,
    SwatchType,
    TreeCategory,
)

_TOP = 1
"""The category above the root categories."""
_SWATCH_KINDS = dict(enumerate(SwatchKind))


class DetailReader:
    def __init__(self, shop: Shop) -> None:
        self._read = partial(shop.transact, read_only=True)

    def category_tree(self) -> list[TreeCategory]:
        """Return each category after its parent, and siblings in their order."""
        return self._read(_category_tree)

    def category(self, category_id: int) -> CategoryDetails | None:
        return self._read(lambda connection: _category(connection, category_id))

    def options(self, attribute: Attribute) -> AttributeOptions:
        return self._read(lambda connection: read_options(connection, attribute))


def read_options(connection: Connection, attribute: Attribute) -> AttributeOptions:
    counts = _products_by_option(connection, attribute)
    options: dict[int, OptionDetails] = {}
    for id_, store, label in connection.rows(
        "SELECT option_id, code, value FROM {eav_attribute_option} o"
        " JOIN {eav_attribute_option_value} USING (option_id) JOIN {store} USING (store_id)"
        " WHERE attribute_id = ? ORDER BY o.sort_order, option_id, store_id",
        attribute.id,
    ):
        option = options.setdefault(
            id_, OptionDetails(id_, {ADMIN: ""}, {}, None, counts[str(id_)])
        )
        if label:
            option.labels[store] = label

    swatch_type = read_swatch_type(connection, attribute.id)
    if swatch_type is not SwatchType.NONE:
        for id_, store, kind, value in connection.rows(
            "SELECT option_id, code, type, value FROM {eav_attribute_option}"
            " JOIN {eav_attribute_option_swatch} USING (option_id) JOIN {store} USING (store_id)"
            " WHERE attribute_id = ? AND value <> '' ORDER BY store_id",
            attribute.id,
        ):
            if id_ in options and kind in _SWATCH_KINDS:
                options[id_].swatches[store] = value
                if store == ADMIN:
                    options[id_].swatch_kind = _SWATCH_KINDS[kind]

    listed = list(options.values())
    return AttributeOptions(attribute.code, attribute.label, attribute.input, swatch_type, listed)


def read_additional_data(connection: Connection, attribute_id: int) -> dict[str, str]:
    stored = connection.value(
        "SELECT additional_data FROM {catalog_eav_attribute} WHERE attribute_id = ?", attribute_id
    )
    try:
        return dict(json.loads(stored))
    except (ValueError, TypeError):
        return {}


def read_swatch_type(connection: Connection, attribute_id: int) -> SwatchType:
    stored = read_additional_data(connection, attribute_id).get("swatch_input_type")
    return next((one for one in SwatchType if one == stored), SwatchType.NONE)


def _products_by_option(connection: Connection, attribute: Attribute) -> Counter[str]:
    if attribute.backend not in VALUE_TYPES:
        return Counter()

    values = f"FROM {{catalog_product_entity_{attribute.backend}}} WHERE attribute_id = ?"
    if attribute.input == "multiselect" and attribute.scope is not Scope.GLOBAL:
        # A product may have one option in several different lists.
        rows = connection.rows(f"SELECT entity_id, value {values}", attribute.id)
        held = {(id_, part) for id_, value in rows for part in str(value).split(",")}
        return Counter(part for _, part in held)

    counts: Counter[str] = Counter()
    statement = f"SELECT value, COUNT(DISTINCT entity_id) {values} GROUP BY value"
    for value, count in connection.rows(statement, attribute.id):
        counts.update(dict.fromkeys(str(value).split(","), count))
    return counts


def _category_tree(connection: Connection) -> list[TreeCategory]:
    values = _values(connection, ("name", *CATEGORY_FLAGS), "store_id", 0)
    counts: dict[int, int] = dict(
        connection.rows(
            "SELECT category_id, COUNT(*) FROM {catalog_category_product} GROUP BY category_id"
        )
    )
    children: dict[int, list[TreeCategory]] = defaultdict(list)
    for id_, parent_id in connection.rows(
        "SELECT entity_id, parent_id FROM {catalog_category_entity} ORDER BY position, entity_id"
    ):
        own = values[id_].get(ADMIN, {})
        children[parent_id].append(
            TreeCategory(
                id=id_,
                parent_id=None if parent_id == _TOP else parent_id,
                name=str(own.get("name", "")),
                is_active=bool(own.get("is_active")),
                include_in_menu=bool(own.get("include_in_menu")),
                products=counts.get(id_, 0),
            )
        )

    tree, to_visit = [], children[_TOP][::-1]
    while to_visit:
        tree.append(category := to_visit.pop())
        to_visit += children[category.id][::-1]
    return tree


def _category(connection: Connection, category_id: int) -> CategoryDetails | None:
    parent_id = connection.value(
        "SELECT parent_id FROM {catalog_category_entity} WHERE entity_id = ?", category_id
    )
    if not parent_id:
        return None

    values = _values(connection, (*CATEGORY_TEXTS, *CATEGORY_FLAGS), "entity_id", category_id)
    urls = [
        CategoryUrl(store, path, target if redirect_type else None)
        for store, path, target, redirect_type in connection.rows(
            "SELECT code, request_path, target_path, redirect_type FROM {url_rewrite}"
            " JOIN {store} USING (store_id) WHERE entity_type = 'category' AND entity_id = ?"
            " ORDER BY store_id, redirect_type, request_path",
            category_id,
        )
    ]
    parent_id = None if parent_id == _TOP else parent_id
    return CategoryDetails(category_id, parent_id, {ADMIN: {}, **values[category_id]}, urls)


def _values(
    connection: Connection, codes: Collection[str], column: str, wanted: int
) -> dict[int, dict[str, dict[str, Value]]]:
    """Return the values whose row has `wanted` in `column`, by category, store view and code."""
    values: dict[int, dict[str, dict[str, Value]]] = defaultdict(dict)
    for backend in ("varchar", "text", "int"):
        for id_, store, code, value in connection.rows(
            "SELECT v.entity_id, s.code, a.attribute_code, v.value"
            f" FROM {{catalog_category_entity_{backend}}} v"
            " JOIN {eav_attribute} a ON a.attribute_id = v.attribute_id"
            " JOIN {eav_entity_type} t ON t.entity_type_id = a.entity_type_id"
            " JOIN {store} s ON s.store_id = v.store_id"
            " WHERE t.entity_type_code = ? AND a.attribute_code IN ? AND a.backend_type = ?"
            f" AND v.{column} = ? AND v.value IS NOT NULL",
            CATEGORY,
            list(codes),
            backend,
            wanted,
        ):
            values[id_].setdefault(store, {})[code] = bool(value) if backend == "int" else value
    return values
