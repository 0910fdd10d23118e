"""Straight after a large import, stale statistics make the server scan whole tables."""

import re

from skuway.magento.database.mysql import MysqlConnection
from skuway.magento.reader import read_products
from skuway.magento.structure.reading import read_structure
from tests.support.loading import create, product

ROWS_FOR_EACH_PRODUCT = re.compile(
    r"FROM \{(catalog_product_entity(?:_varchar|_int|_text|_decimal|_datetime)?|url_rewrite"
    r"|catalog_product_website|catalog_category_product|cataloginventory_stock_item"
    r"|inventory_source_item)( by |\})"
)


def test_the_reader_names_its_index_on_each_table_that_grows_with_the_catalog(mariadb, monkeypatch):
    create(mariadb, product("A"))
    structure, statements, execute = read_structure(mariadb), [], MysqlConnection.rows

    def noting(connection, statement, *parameters):
        statements.append(statement)
        return execute(connection, statement, *parameters)

    monkeypatch.setattr(MysqlConnection, "rows", noting)
    list(read_products(mariadb, structure, ["A"]))

    selects = " ".join(text for text in statements if text.startswith("SELECT"))
    assert {word for _, word in ROWS_FOR_EACH_PRODUCT.findall(selects)} == {" by "}
