"""A shop's tables, read by plain SQL and with none of Skuway's code."""

import sqlite3
from collections import defaultdict
from contextlib import contextmanager
from decimal import Decimal
from urllib.parse import unquote, urlsplit

import pymysql

VALUE_TYPES = ("varchar", "int", "decimal", "text", "datetime")
LINK_TYPES = {"related": 1, "associated": 3, "upsell": 4, "crosssell": 5}

# Each query gives a product's id and then one member of the list, in the list's order.
_LISTS = {
    "websites": "SELECT product_id, website_id FROM catalog_product_website ORDER BY 2",
    "categories": "SELECT product_id, category_id FROM catalog_category_product ORDER BY 2",
    "sources": """
        SELECT entity_id, source_code, quantity + 0, status FROM inventory_source_item
        JOIN catalog_product_entity USING (sku) ORDER BY 2""",
    "images": """
        SELECT entity_id, image.value FROM catalog_product_entity_media_gallery image
        JOIN catalog_product_entity_media_gallery_value USING (value_id)
        WHERE store_id = 0 ORDER BY position, 2""",
    "urls": """
        SELECT entity_id, store_id, request_path, redirect_type FROM url_rewrite
        WHERE entity_type = 'product' ORDER BY 2, 3""",
    "tier_prices": """
        SELECT entity_id, website_id, all_groups, customer_group_id, qty + 0, value + 0,
            percentage_value + 0
        FROM catalog_product_entity_tier_price ORDER BY 2, 3, 4, 5""",
    "axes": """
        SELECT product_id, attribute_code FROM catalog_product_super_attribute
        JOIN eav_attribute USING (attribute_id) ORDER BY position, 2""",
    "variants": """
        SELECT parent_id, sku FROM catalog_product_super_link
        JOIN catalog_product_entity ON entity_id = product_id ORDER BY 2""",
    "children": """
        SELECT parent_id, sku FROM catalog_product_relation
        JOIN catalog_product_entity ON entity_id = child_id ORDER BY 2""",
    "bundle": """
        SELECT o.parent_id, title, o.type, required, sku, selection_qty + 0, is_default,
            selection_price_value + 0, selection_price_type
        FROM catalog_product_bundle_option o
        JOIN catalog_product_bundle_option_value t ON t.option_id = o.option_id AND store_id = 0
        LEFT JOIN catalog_product_bundle_selection s ON s.option_id = o.option_id
        LEFT JOIN catalog_product_entity ON entity_id = s.product_id
        ORDER BY o.position, title, s.position, sku""",
    "custom_options": """
        SELECT product_id, t.title, o.type, is_require, p.price + 0, vt.title, vp.price + 0
        FROM catalog_product_option o
        JOIN catalog_product_option_title t ON t.option_id = o.option_id
        LEFT JOIN catalog_product_option_price p ON p.option_id = o.option_id
        LEFT JOIN catalog_product_option_type_value v ON v.option_id = o.option_id
        LEFT JOIN catalog_product_option_type_title vt ON vt.option_type_id = v.option_type_id
        LEFT JOIN catalog_product_option_type_price vp ON vp.option_type_id = v.option_type_id
        ORDER BY o.sort_order, t.title, v.sort_order, vt.title""",
    "download_links": """
        SELECT product_id, title, link_url, price + 0, number_of_downloads FROM downloadable_link
        JOIN downloadable_link_title USING (link_id)
        LEFT JOIN downloadable_link_price USING (link_id) ORDER BY sort_order, 2""",
    "download_samples": """
        SELECT product_id, title, sample_url FROM downloadable_sample
        JOIN downloadable_sample_title USING (sample_id) ORDER BY sort_order, 2""",
    **{
        name: f"""
            SELECT product_id, sku FROM catalog_product_link
            JOIN catalog_product_entity ON entity_id = linked_product_id
            LEFT JOIN catalog_product_link_attribute_int USING (link_id)
            WHERE link_type_id = {link_type} ORDER BY value, sku"""
        for name, link_type in LINK_TYPES.items()
    },
}
_STOCK = ("qty", "is_in_stock", "backorders", "use_config_backorders", "min_sale_qty")


class PlainShop:
    """The sandbox, or a shop on MariaDB. Statements mark their parameters with `?`."""

    def __init__(self, url):
        self.url = url
        self._is_sqlite = url.startswith("sqlite:///")
        if self._is_sqlite:
            self._connection = sqlite3.connect(
                url.removeprefix("sqlite:///"),
                timeout=30,
                isolation_level=None,
                check_same_thread=False,
            )
            self.run("PRAGMA foreign_keys = ON")
        else:
            server = urlsplit(url)
            self._connection = pymysql.connect(
                host=server.hostname,
                port=server.port or 3306,
                user=unquote(server.username),
                password=unquote(server.password or ""),
                database=server.path[1:],
                autocommit=True,
            )
            self.run("SET time_zone = '+00:00'")

    def close(self):
        self._connection.close()

    def run(self, statement, *parameters):
        return [tuple(row) for row in self._execute(statement, parameters).fetchall()]

    def one(self, statement, *parameters):
        return self.run(statement, *parameters)[0][0]

    def insert(self, table, **row):
        """Return the new row's id."""
        statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self._execute(statement, tuple(row.values())).lastrowid

    @contextmanager
    def transaction(self):
        self.run("BEGIN IMMEDIATE" if self._is_sqlite else "BEGIN")
        yield
        self.run("COMMIT")

    def id_of(self, sku):
        return self.one("SELECT entity_id FROM catalog_product_entity WHERE sku = ?", sku)

    def product(self, sku):
        return self.catalog().get(sku)

    def field(self, name):
        """One field of every product, by SKU."""
        return {sku: fields.get(name) for sku, fields in self.catalog().items()}

    def catalog(self):
        """Each product's fields by SKU, without ids. A store view's value is `name@de`."""
        products, skus = defaultdict(dict), {}
        for id_, sku, type_id, set_id in self.run(
            "SELECT entity_id, sku, type_id, attribute_set_id FROM catalog_product_entity"
        ):
            skus[id_] = sku
            products[id_].update(type_id=type_id, attribute_set_id=set_id)

        for value_type in VALUE_TYPES:
            for id_, code, store, value in self.run(f"""
                SELECT entity_id, attribute_code, store.code, value
                FROM catalog_product_entity_{value_type}
                JOIN eav_attribute USING (attribute_id) JOIN store USING (store_id)
                WHERE value IS NOT NULL
            """):
                name = code if store == "admin" else f"{code}@{store}"
                products[id_][name] = Decimal(value) if value_type == "decimal" else value

        stock = ", ".join(f"{column} + 0" for column in _STOCK)
        for id_, *item in self.run(f"SELECT product_id, {stock} FROM cataloginventory_stock_item"):
            products[id_].update(zip(_STOCK, item, strict=True))

        for name, query in _LISTS.items():
            for id_, *member in self.run(query):
                members = products[id_].setdefault(name, [])
                members.append(member[0] if len(member) == 1 else tuple(member))
        return {skus.get(id_, f"no product {id_}"): fields for id_, fields in products.items()}

    def changes_since(self, earlier):
        """By SKU, the fields that differ from an earlier catalog, as they are now."""
        return differences(earlier, self.catalog())

    def _execute(self, statement, parameters):
        cursor = self._connection.cursor()
        cursor.execute(statement if self._is_sqlite else statement.replace("?", "%s"), parameters)
        return cursor


def differences(before, after):
    """By SKU, the fields of `after` that differ. None stands for what `after` lacks."""
    found = dict.fromkeys(before.keys() - after.keys())
    for sku, fields in after.items():
        earlier = before.get(sku, {})
        names = sorted(name for name in earlier | fields if earlier.get(name) != fields.get(name))
        if names:
            found[sku] = {name: fields.get(name) for name in names}
    return found


def stock_of(qty, is_in_stock=None):
    """The fields that change with a quantity, in a product that stays in stock unless told."""
    flag = {} if is_in_stock is None else {"is_in_stock": is_in_stock}
    return {"qty": qty, **flag, "sources": [("default", qty, flag.get("is_in_stock", 1))]}
