"""The tables that Skuway uses in a Magento database, without the shop's table prefix."""

from skuway.magento.schema import attributes, catalog, extras, relations, stock, stores
from skuway.magento.schema.catalog import VALUE_TYPES
from skuway.magento.schema.table import Column, Table

__all__ = ["TABLES", "VALUE_TYPES", "Column", "Table"]

TABLES = {
    table.name: table
    for part in (stores, attributes, catalog, relations, extras, stock)
    for table in part.TABLES
}
