"""SQL that builds a shop on MariaDB from Skuway's table declarations and the sandbox's rows.

It has Magento's foreign keys, and the triggers of indexers in "Update by Schedule" mode.
`tests/test_declared_shop.py` compares it with a database that Magento set up.
"""

from collections import defaultdict

from pymysql.converters import escape_item

from skuway.magento.sandbox.rows import first_rows
from skuway.magento.schema import TABLES
from skuway.magento.schema.table import table

# Tables of other Magento modules that Skuway uses where a shop has them. The sandbox has none.
OTHER_MODULES = [
    table(name, columns.replace(", ", "\n"), index=index)
    for name, columns, index in (
        (
            "quote",
            "entity_id serial, store_id smallint =0 >store, updated_at timestamp =now,"
            " is_active smallint ? =1, items_count int ? =0, items_qty decimal(12,4) ? =0,"
            " trigger_recollect smallint =0",
            "",
        ),
        (
            "quote_item",
            "item_id serial, quote_id int =0 >quote, product_id int ?, sku varchar(255) ?,"
            " parent_item_id int ? >quote_item, qty decimal(12,4) =0",
            "product_id",
        ),
        ("customer_entity", "entity_id serial, email varchar(255) ?", ""),
        ("wishlist", "wishlist_id serial, customer_id int =0 >customer_entity", ""),
        (
            "wishlist_item",
            "wishlist_item_id serial, wishlist_id int =0 >wishlist,"
            " product_id int =0 >catalog_product_entity, qty decimal(12,4)",
            "",
        ),
        (
            "wishlist_item_option",
            "option_id serial, wishlist_item_id int >wishlist_item, product_id int,"
            " code varchar(255)",
            "",
        ),
        ("review_entity", "entity_id serial, entity_code varchar(32)", ""),
        (
            "review",
            "review_id serial, entity_id smallint =0 >review_entity, entity_pk_value int =0,"
            " status_id smallint =0",
            "",
        ),
        ("sales_order", "entity_id serial, store_id smallint ?", ""),
        ("sales_order_item", "item_id serial, order_id int =0 >sales_order, product_id int ?", ""),
        (
            "sales_shipment",
            "entity_id serial, order_id int >sales_order, created_at timestamp =now",
            "",
        ),
        (
            "catalogrule",
            "rule_id serial, name varchar(255) ?, is_active smallint =0,"
            " conditions_serialized mediumtext ?",
            "",
        ),
        (
            "cron_schedule",
            "schedule_id serial, job_code varchar(255) =0, status varchar(7) =pending,"
            " created_at timestamp =now, executed_at timestamp ?, finished_at timestamp ?",
            "",
        ),
        ("flag", "flag_id serial, flag_code varchar(255), flag_data mediumtext ?", ""),
    )
]

_VALUES = "catalog_product_entity_"
_SEARCH, _RULES, _PRICE = "catalogsearch_fulltext", "catalogrule_product", "catalog_product_price"
_FILTERS, _STOCK = "catalog_product_attribute", "cataloginventory_stock"
_CATEGORIES = "catalog_product_category"

# For each table: the column that its triggers log, and the indexers whose changelogs get it.
SUBSCRIPTIONS = {
    "catalog_product_entity": ("entity_id", [_SEARCH, _RULES, _PRICE]),
    f"{_VALUES}datetime": ("entity_id", [_SEARCH, _RULES, _PRICE]),
    f"{_VALUES}decimal": ("entity_id", [_SEARCH, _RULES, _PRICE, _FILTERS]),
    f"{_VALUES}int": ("entity_id", [_SEARCH, _RULES, _PRICE, _FILTERS, _STOCK, _CATEGORIES]),
    f"{_VALUES}text": ("entity_id", [_SEARCH, _RULES]),
    f"{_VALUES}varchar": ("entity_id", [_SEARCH, _RULES, _FILTERS]),
    f"{_VALUES}tier_price": ("entity_id", [_RULES, _PRICE]),
    "catalog_product_website": ("product_id", [_SEARCH, _PRICE, _CATEGORIES]),
    "catalog_product_link": ("product_id", [_SEARCH, _RULES, _PRICE, _FILTERS, _STOCK]),
    "catalog_product_super_link": ("product_id", [_SEARCH]),
    "catalog_product_bundle_selection": ("parent_product_id", [_SEARCH]),
    "catalog_category_product": ("product_id", [_SEARCH, _RULES, _CATEGORIES]),
    "catalog_category_entity": ("entity_id", ["catalog_category_product"]),
    "catalog_category_entity_int": ("entity_id", ["catalog_category_product"]),
    "cataloginventory_stock_item": ("product_id", [_STOCK]),
    "inventory_source_item": ("source_item_id", ["inventory"]),
}
CHANGELOGS = [
    table(f"{indexer}_cl", "version_id serial\nentity_id int =0")
    for indexer in sorted({name for _, names in SUBSCRIPTIONS.values() for name in names})
]
ALL_TABLES = TABLES | {one.name: one for one in (*OTHER_MODULES, *CHANGELOGS)}

# Magento's other integer columns are unsigned.
_SIGNED = {
    "catalog_category_entity": ("position", "level", "children_count"),
    "catalog_category_entity_int": ("value",),
    "catalog_category_product": ("position",),
    "catalog_eav_attribute": ("position",),
    "catalog_product_bundle_selection": ("selection_can_change_qty",),
    "catalog_product_entity": ("has_options",),
    "catalog_product_entity_int": ("value",),
    "catalog_product_link_attribute_int": ("value",),
    "catalog_product_option": ("is_require",),
    "catalogrule": ("is_active",),
    "core_config_data": ("scope_id",),
    "downloadable_link": ("number_of_downloads",),
    "eav_attribute_group": ("sort_order",),
    "eav_attribute_set": ("sort_order",),
    "eav_entity_attribute": ("sort_order",),
    "quote": ("trigger_recollect",),
    "weee_tax": ("state",),
}

# A key that counts up has the type of the columns that refer to it.
_KEY_TYPES = {
    column.parent: column.type
    for one in ALL_TABLES.values()
    for column in one.columns.values()
    if column.parent
}

AS_INSTALLED = """
    SET foreign_key_checks = 1;
    DELETE FROM store WHERE code = 'en';
    DELETE FROM store_website WHERE code = 'germany';
    DELETE FROM inventory_stock_sales_channel WHERE code = 'germany';
    DELETE FROM core_config_data WHERE scope = 'stores' OR path = 'catalog/price/scope';
    DELETE FROM catalog_category_entity WHERE level > 1;
    DELETE FROM url_rewrite;
    DELETE FROM eav_attribute_set WHERE attribute_set_name = 'Furniture';
    UPDATE store SET code = 'default', name = 'Default Store View' WHERE code = 'fr';
"""
"""Run after `shop_script`, it leaves one website, one store view and the default attribute set."""


def shop_script():
    """What the `mariadb` client runs in an empty database."""
    statements = [
        "SET NAMES utf8mb4",
        "SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
        *map(_create_table, ALL_TABLES.values()),
        *_inserts([*first_rows(), ("review_entity", {"entity_id": 1, "entity_code": "product"})]),
        *_triggers(),
    ]
    return "DELIMITER ;;\n" + ";;\n".join(statements) + ";;\nDELIMITER ;\n"


def _create_table(declared):
    parts = [_column(declared.name, column) for column in declared.columns.values()]
    parts.append(f"PRIMARY KEY ({', '.join(declared.key)})")
    parts += [f"UNIQUE ({', '.join(columns)})" for columns in declared.unique]
    parts += [f"INDEX ({', '.join(columns)})" for columns in declared.indexes]
    parts += [
        f"FOREIGN KEY ({column.name}) REFERENCES {column.parent}"
        f" ({ALL_TABLES[column.parent].key[0]}) ON DELETE CASCADE"
        for column in declared.columns.values()
        if column.parent
    ]
    return (
        f"CREATE TABLE {declared.name} ({', '.join(parts)})"
        " ENGINE = InnoDB CHARACTER SET utf8mb3 COLLATE utf8mb3_general_ci"
    )


def _column(table_name, column):
    if column.type == "serial":
        return f"`{column.name}` {_KEY_TYPES.get(table_name, 'int')} UNSIGNED AUTO_INCREMENT"

    words = [f"`{column.name}`", column.type]
    if column.type.endswith("int") and column.name not in _SIGNED.get(table_name, ()):
        words.append("UNSIGNED")
    words.append("NULL" if column.nullable else "NOT NULL")
    if column.default == "now":
        words.append("DEFAULT CURRENT_TIMESTAMP")
    elif column.default is not None:
        words.append(f"DEFAULT '{column.default}'")
    if column.name == "updated_at":
        words.append("ON UPDATE CURRENT_TIMESTAMP")
    return " ".join(words)


def _inserts(rows):
    values = defaultdict(list)
    for name, row in rows:
        literals = (escape_item(value, "utf8mb4") for value in row.values())
        values[name, tuple(row)].append(f"({', '.join(literals)})")
    for (name, columns), listed in values.items():
        yield f"INSERT INTO {name} ({', '.join(columns)}) VALUES {', '.join(listed)}"


def _triggers():
    """As in Magento, an update is logged only if it changes more than `updated_at`."""
    for name, (logged, indexers) in SUBSCRIPTIONS.items():
        columns = [column for column in TABLES[name].columns if column != "updated_at"]
        same = " AND ".join(f"NEW.`{column}` <=> OLD.`{column}`" for column in columns)
        for event, row in (("insert", "NEW"), ("update", "NEW"), ("delete", "OLD")):
            body = " ".join(
                f"INSERT IGNORE INTO `{indexer}_cl` (`entity_id`) VALUES ({row}.`{logged}`);"
                for indexer in indexers
            )
            if event == "update":
                body = f"IF NOT ({same}) THEN {body} END IF;"
            yield (
                f"CREATE TRIGGER trg_{name}_after_{event} AFTER {event} ON {name}"
                f" FOR EACH ROW BEGIN {body} END"
            )
