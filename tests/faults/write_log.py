"""Every committed write to a product, as triggers in the harness's own shop record it.

Looking at the shop now and then would miss a wrong value that the next change covers.
"""

from collections import defaultdict
from typing import NamedTuple

PRODUCT = "product"
"""The field that is set when a product is created, and cleared when it is deleted."""

_CODE = "(SELECT attribute_code FROM shop.eav_attribute WHERE attribute_id = {row}.attribute_id)"

# By table: the column with the product's id, the field's name, and the column with its value.
_LOGGED = {
    "catalog_product_entity": ("entity_id", f"'{PRODUCT}'", "sku"),
    "cataloginventory_stock_item": ("product_id", "'qty'", "qty"),
    "catalog_category_product": (
        "product_id",
        "CONCAT('category ', {row}.category_id)",
        "category_id",
    ),
    **{
        f"catalog_product_entity_{kind}": ("entity_id", _CODE, "value")
        for kind in ("varchar", "int", "decimal", "text")
    },
}


class Write(NamedTuple):
    product_id: int
    field: str
    value: str | None
    is_by_shopkeeper: bool
    at: float


def start_write_log(shop):
    shop.run("""
        CREATE TABLE test.write_log (
            id SERIAL, product_id INT, field VARCHAR(64), value TEXT, is_by_shopkeeper BOOL,
            at DOUBLE, INDEX (field, product_id)
        )
    """)
    for table, (id_, field, value) in _LOGGED.items():
        for verb, row, is_change, written in (
            ("INSERT", "NEW", "TRUE", f"NEW.{value}"),
            ("UPDATE", "NEW", f"NOT NEW.{value} <=> OLD.{value}", f"NEW.{value}"),
            ("DELETE", "OLD", "TRUE", "NULL"),
        ):
            shop.run(f"""
                CREATE TRIGGER shop.log_{table}_{verb} AFTER {verb} ON shop.{table}
                FOR EACH ROW IF {is_change} THEN INSERT INTO test.write_log VALUES (
                    NULL, {row}.{id_}, {field.format(row=row)}, {written},
                    @is_shopkeeper IS NOT NULL, UNIX_TIMESTAMP(NOW(6))
                ); END IF
            """)


def read_write_log(shop):
    """By SKU, its writes. Row locks keep those to one field in their true order."""
    writes, skus = defaultdict(list), {}
    for _, *columns in shop.run("SELECT * FROM test.write_log ORDER BY id"):
        write = Write(*columns)
        if write.field == PRODUCT and write.value:
            skus[write.product_id] = write.value
        writes[skus[write.product_id]].append(write)
    return writes
