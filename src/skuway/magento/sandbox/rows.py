"""What a new sandbox holds: a small furniture shop in three languages, without products.

Attributes have the codes and ids that Magento 2.4 gives them, so a file made for the
sandbox fits a real shop.
"""

import csv
from collections.abc import Iterator
from importlib.resources import files

Row = tuple[str, dict[str, object]]

_ENTITY_TYPES = {"category": 3, "product": 4}
_SCOPES = {"store": 0, "global": 1, "website": 2}
_CATEGORY_SET, _DEFAULT_SET, _FURNITURE_SET = 3, 4, 9
_FURNITURE_GROUP = "Furniture details"
_ADMIN, _FRENCH, _ENGLISH, _GERMAN = range(4)

_FIRST_OPTION_ID = 4
_OPTIONS = {
    "color": ["Red/Rouge/Rot", "Blue/Bleu/Blau", "Green/Vert/Grün", "Black/Noir/Schwarz"],
    "size": ["S/Petit/Klein", "M/Moyen/Mittel", "L/Grand/Groß"],
    "material": ["Oak/Chêne/Eiche", "Steel/Acier/Stahl", "Glass/Verre/Glas", "Leather/Cuir/Leder"],
    "warranty": ["2 years/2 ans/2 Jahre", "5 years/5 ans/5 Jahre"],
}

_CATEGORIES = {
    (1,): "Root Catalog",
    (1, 2): "Default Category",
    (1, 2, 3): "Furniture",
    (1, 2, 3, 4): "Chairs",
    (1, 2, 3, 4, 5): "Office Chairs",
    (1, 2, 3, 6): "Tables",
    (1, 2, 7): "Sale",
    (1, 2, 7, 8): "Clearance",
}
_CATEGORY_TRANSLATIONS = {
    (3, _FRENCH): ("Meubles", "meubles"),
    (4, _FRENCH): ("Chaises", "chaises"),
    (3, _GERMAN): ("Möbel", "moebel"),
}
_CATEGORY_WITHOUT_ANCHOR = 7

_INDEXERS = (
    "catalog_category_product",
    "catalog_product_attribute",
    "catalog_product_category",
    "catalog_product_price",
    "cataloginventory_stock",
    "catalogrule_product",
    "catalogsearch_fulltext",
    "inventory",
)


def first_rows() -> Iterator[Row]:
    """Yield each row after those that it refers to."""
    text = files(__package__).joinpath("attributes.csv").read_text(encoding="utf-8")
    attributes = list(csv.DictReader(text.splitlines()))
    ids = {(one["entity"], one["code"]): int(one["id"]) for one in attributes}

    yield from _stores()
    yield from _lists()
    yield from _attributes(attributes)
    yield from _sets(attributes)
    yield from _options(ids)
    for path in _CATEGORIES:
        yield from _category(path, ids)


def _rows(table: str, columns: str, *rows: tuple[object, ...]) -> Iterator[Row]:
    for row in rows:
        yield table, dict(zip(columns.split(), row, strict=True))


def _stores() -> Iterator[Row]:
    yield from _rows(
        "store_website",
        "website_id code name default_group_id is_default",
        (0, "admin", "Admin", 0, 0),
        (1, "base", "Sandbox", 1, 1),
        (2, "germany", "Sandbox Germany", 2, 0),
    )
    yield from _rows(
        "store_group",
        "group_id website_id code name root_category_id default_store_id",
        (0, 0, "default", "Default", 0, _ADMIN),
        (1, 1, "main", "Sandbox", 2, _FRENCH),
        (2, 2, "germany", "Sandbox Germany", 2, _GERMAN),
    )
    yield from _rows(
        "store",
        "store_id code website_id group_id name sort_order is_active",
        (_ADMIN, "admin", 0, 0, "Admin", 0, 1),
        (_FRENCH, "fr", 1, 1, "Français", 0, 1),
        (_ENGLISH, "en", 1, 1, "English", 1, 1),
        (_GERMAN, "de", 2, 2, "Deutsch", 2, 1),
    )
    yield from _rows(
        "core_config_data",
        "scope scope_id path value",
        ("default", 0, "web/unsecure/base_url", "https://sandbox.invalid/"),
        ("default", 0, "general/locale/timezone", "Europe/Paris"),
        ("default", 0, "currency/options/base", "EUR"),
        ("default", 0, "catalog/price/scope", "1"),
        ("stores", _FRENCH, "general/locale/code", "fr_FR"),
        ("stores", _GERMAN, "general/locale/code", "de_DE"),
    )


def _lists() -> Iterator[Row]:
    yield from _rows(
        "customer_group",
        "customer_group_id customer_group_code",
        *enumerate(("NOT LOGGED IN", "General", "Wholesale", "Retailer")),
    )
    yield from _rows("tax_class", "class_id class_name class_type", (2, "Taxable Goods", "PRODUCT"))
    yield from _rows(
        "catalog_product_link_type",
        "link_type_id code",
        (1, "relation"),
        (3, "super"),
        (4, "up_sell"),
        (5, "cross_sell"),
    )
    yield from _rows(
        "catalog_product_link_attribute",
        "link_type_id product_link_attribute_code data_type",
        *((link_type, "position", "int") for link_type in (1, 4, 5, 3)),
        (3, "qty", "decimal"),
    )
    yield from _rows("cataloginventory_stock", "stock_id website_id stock_name", (1, 0, "Default"))
    yield from _rows(
        "inventory_source",
        "source_code name country_id postcode",
        ("default", "Default Source", "FR", "00000"),
    )
    yield "inventory_stock", {"stock_id": 1, "name": "Default Stock"}
    yield "inventory_source_stock_link", {"stock_id": 1, "source_code": "default", "priority": 1}
    for website in ("base", "germany"):
        yield "inventory_stock_sales_channel", {"type": "website", "code": website, "stock_id": 1}
    for indexer in _INDEXERS:
        yield "indexer_state", {"indexer_id": indexer, "status": "valid"}
        yield "mview_state", {"view_id": indexer, "mode": "enabled"}


def _attributes(attributes: list[dict[str, str]]) -> Iterator[Row]:
    yield from _rows(
        "eav_entity_type",
        "entity_type_id entity_type_code default_attribute_set_id",
        (_ENTITY_TYPES["category"], "catalog_category", _CATEGORY_SET),
        (_ENTITY_TYPES["product"], "catalog_product", _DEFAULT_SET),
    )
    for attribute in attributes:
        flags = attribute["flags"].split()
        definition: dict[str, object] = {
            "attribute_id": attribute["id"],
            "entity_type_id": _ENTITY_TYPES[attribute["entity"]],
            "attribute_code": attribute["code"],
            "frontend_label": attribute["label"] or None,
            "backend_type": attribute["backend"],
            "frontend_input": attribute["input"] or None,
            "source_model": f"Magento\\{attribute['source']}" if attribute["source"] else None,
            "default_value": attribute["default"] or None,
            "is_required": "required" in flags,
            "is_user_defined": "own" in flags,
            "is_unique": "unique" in flags,
        }
        in_catalog: dict[str, object] = {
            "attribute_id": attribute["id"],
            "is_global": _SCOPES[attribute["scope"]],
            "is_visible": "hidden" not in flags,
            "apply_to": ",".join(attribute["applies_to"].split()) or None,
        }
        yield "eav_attribute", definition
        yield "catalog_eav_attribute", in_catalog


def _sets(attributes: list[dict[str, str]]) -> Iterator[Row]:
    groups: dict[tuple[int, str], int] = {}
    for set_id, entity, name in (
        (_CATEGORY_SET, "category", "Default"),
        (_DEFAULT_SET, "product", "Default"),
        (_FURNITURE_SET, "product", "Furniture"),
    ):
        entity_type = _ENTITY_TYPES[entity]
        yield from _rows(
            "eav_attribute_set",
            "attribute_set_id entity_type_id attribute_set_name",
            (set_id, entity_type, name),
        )
        for position, attribute in enumerate(attributes):
            group = attribute["group"]
            belongs = set_id == _FURNITURE_SET or group != _FURNITURE_GROUP
            if attribute["entity"] != entity or not group or not belongs:
                continue

            if (set_id, group) not in groups:
                groups[set_id, group] = len(groups) + 1
                yield from _rows(
                    "eav_attribute_group",
                    "attribute_set_id attribute_group_name attribute_group_code sort_order",
                    (set_id, group, _key(group), position),
                )
            yield from _rows(
                "eav_entity_attribute",
                "entity_type_id attribute_set_id attribute_group_id attribute_id sort_order",
                (entity_type, set_id, groups[set_id, group], attribute["id"], position),
            )


def _options(ids: dict[tuple[str, str], int]) -> Iterator[Row]:
    options = [(code, labels) for code in _OPTIONS for labels in _OPTIONS[code]]
    for option_id, (code, labels) in enumerate(options, _FIRST_OPTION_ID):
        yield from _rows(
            "eav_attribute_option",
            "option_id attribute_id sort_order",
            (option_id, ids["product", code], _OPTIONS[code].index(labels) + 1),
        )
        for store, label in zip((_ADMIN, _FRENCH, _GERMAN), labels.split("/"), strict=True):
            yield (
                "eav_attribute_option_value",
                {"option_id": option_id, "store_id": store, "value": label},
            )


def _category(path: tuple[int, ...], ids: dict[tuple[str, str], int]) -> Iterator[Row]:
    def value(backend: str, code: str, store: int, content: object) -> Iterator[Row]:
        row = (path[-1], ids["category", code], store, content)
        table = f"catalog_category_entity_{backend}"
        return _rows(table, "entity_id attribute_id store_id value", row)

    *_, parent, category = (0, *path)
    position = [other for other in _CATEGORIES if other[:-1] == path[:-1]].index(path) + 1
    below = sum(category in other[:-1] for other in _CATEGORIES)
    ids_on_path = "/".join(map(str, path))
    yield from _rows(
        "catalog_category_entity",
        "entity_id attribute_set_id parent_id path position level children_count",
        (category, _CATEGORY_SET, parent, ids_on_path, position, len(path) - 1, below),
    )
    yield from value("varchar", "name", _ADMIN, _CATEGORIES[path])
    yield from value("int", "is_active", _ADMIN, 1)
    yield from value("int", "include_in_menu", _ADMIN, 1)
    if len(path) <= 2:
        return

    yield from value("int", "is_anchor", _ADMIN, category != _CATEGORY_WITHOUT_ANCHOR)
    yield from value("varchar", "url_key", _ADMIN, _key(_CATEGORIES[path]))
    yield from value("varchar", "url_path", _ADMIN, _url_path(path, _ADMIN))
    for store in (_FRENCH, _ENGLISH, _GERMAN):
        if translation := _CATEGORY_TRANSLATIONS.get((category, store)):
            yield from value("varchar", "name", store, translation[0])
            yield from value("varchar", "url_key", store, translation[1])

        url_path = _url_path(path, store)
        if url_path != _url_path(path, _ADMIN):
            yield from value("varchar", "url_path", store, url_path)
        target = f"catalog/category/view/id/{category}"
        yield from _rows(
            "url_rewrite",
            "entity_type entity_id request_path target_path store_id is_autogenerated",
            ("category", category, f"{url_path}.html", target, store, 1),
        )


def _url_path(path: tuple[int, ...], store: int) -> str:
    keys = []
    for length in range(3, len(path) + 1):
        translation = _CATEGORY_TRANSLATIONS.get((path[length - 1], store))
        keys.append(translation[1] if translation else _key(_CATEGORIES[path[:length]]))
    return "/".join(keys)


def _key(name: str) -> str:
    return name.lower().replace(" ", "-")
