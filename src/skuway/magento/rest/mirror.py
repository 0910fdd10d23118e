"""A temporary sandbox that holds the shop's structure and some of its products."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from msgspec.structs import replace

from skuway.magento.access import AddressOnly
from skuway.magento.database.shop import Shop, open_shop
from skuway.magento.rest.api import Json
from skuway.magento.rest.fetching import Fetched, Fetcher, children_of, is_unfinished
from skuway.magento.rest.product_rows import ProductRows, entity_row
from skuway.magento.rest.structure_rows import row
from skuway.magento.sandbox import create_empty
from skuway.magento.sandbox.rows import Row
from skuway.magento.structure.reading import read_structure
from skuway.product.shop_config import KEEP_OLD_URLS
from skuway.product.skus import shop_key
from skuway.product.structure import Store, Structure


class Template:
    """A sandbox file with the shop's structure and no product. Each mirror starts as a copy."""

    def __init__(self, rows: list[Row], config: Mapping[str, str]) -> None:
        self.config = config
        with TemporaryDirectory(prefix="skuway-") as folder:
            path = Path(folder, "mirror.db")
            create_empty(path)
            with _open(path, config) as shop:
                _insert(shop, rows)
                self.structure = structure_of(shop)
            self.content = path.read_bytes()

        inactive = {
            cells["store_id"]
            for table, cells in rows
            if table == "store" and not cells.get("is_active", 1)
        }
        self.views = [one for one in self.structure.stores if one.id and one.id not in inactive]
        """The store views that the API can read and write."""


class Mirror:
    def __init__(self, template: Template, fetcher: Fetcher) -> None:
        self.structure = template.structure
        self.fetcher = fetcher
        self.keeps_old_urls = template.config.get(KEEP_OLD_URLS, "1") == "1"
        self.products: dict[str, Fetched] = {}
        """By `shop_key`, as they were read."""
        self.unfinished: dict[str, Json] = {}
        self.source_items: dict[str, list[Json]] = {}
        """By `shop_key`. A deleted product may have left some behind."""

        self._folder = TemporaryDirectory(prefix="skuway-")
        self.media = Path(self._folder.name, "media")
        path = Path(self._folder.name, "mirror.db")
        path.write_bytes(template.content)
        self.shop = _open(path, template.config)

        self._asked: set[str] = set()
        self._ids: set[int] = set()
        self._unread: dict[str, int] = {}
        """The made-up ids of link targets, of which only the SKU is known."""
        self._made_up_ids = count(-(2**40), -1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.shop.close()
        self._folder.cleanup()

    def fetch(
        self,
        skus: Iterable[str] = (),
        listed: Iterable[Json] = (),
        views: Sequence[Store] = (),
        *,
        with_stock: bool = True,
        with_children: bool = True,
    ) -> None:
        """Add these products, by SKU or as a list gave them. Those already here are kept."""
        wanted = {shop_key(sku): sku for sku in skus if shop_key(sku) not in self._asked}
        self._asked.update(wanted)
        found = self._unknown([*self.fetcher.listed("sku", wanted.values()), *listed])
        if with_children:
            found |= self._unknown(self._children(found), found)

        products = self.fetcher.completed(self.structure, list(found.values()), views, with_stock)
        self.products.update((shop_key(one.sku), one) for one in products)
        self._asked.update(found)
        self._ids.update(one.id for one in products)

        rows = self._rows(products)
        if with_stock and self.structure.sources:
            rows += self._source_rows(wanted | {key: one["sku"] for key, one in found.items()})
        self.insert(rows)
        self._replace_made_up_ids(products)

    def assume(self, products: list[Fetched], source_items: list[Json]) -> None:
        """Add products that are not to be read, with those of the source items that are theirs."""
        keys = {shop_key(one.sku): one for one in products}
        self.products.update(keys)
        self._asked.update(keys)
        own = [item for item in source_items if shop_key(item["sku"]) in keys]
        for item in own:
            self.source_items.setdefault(shop_key(item["sku"]), []).append(item)
        self.insert([*self._rows(products), *(row("inventory_source_item", one) for one in own)])

    def insert(self, rows: Iterable[Row]) -> None:
        _insert(self.shop, rows)

    def _unknown(self, listed: list[Json], also_known: Iterable[str] = ()) -> dict[str, Json]:
        """Of two products with one SKU, Magento uses the older."""
        found: dict[str, Json] = {}
        for product in sorted(listed, key=lambda one: one["id"]):
            key = shop_key(product["sku"])
            if is_unfinished(product):
                self.unfinished[key] = product
            elif key not in self.products and key not in also_known:
                found.setdefault(key, product)
        return found

    def _children(self, parents: dict[str, Json]) -> list[Json]:
        known = self._ids | {one["id"] for one in parents.values()}
        children = list(map(children_of, parents.values()))
        ids = [id_ for some, _ in children for id_ in some if id_ not in known]
        skus = [sku for _, some in children for sku in some if shop_key(sku) not in self._asked]
        return [*self.fetcher.listed("entity_id", ids), *self.fetcher.listed("sku", skus)]

    def _rows(self, products: list[Fetched]) -> list[Row]:
        rows = [entity_row(one.default) for one in products]

        def id_of(sku: str) -> int | None:
            key = shop_key(sku)
            if key in self.unfinished:
                return None
            if key in self.products:
                return self.products[key].id
            if key not in self._unread:
                self._unread[key] = id_ = next(self._made_up_ids)
                rows.append(row("catalog_product_entity", entity_id=id_, sku=sku))
            return self._unread[key]

        with self.shop.connect() as connection:
            link_attributes = connection.rows(
                "SELECT link_type_id, product_link_attribute_code, product_link_attribute_id"
                " FROM {catalog_product_link_attribute}"
            )
        by_code = {(type_id, code): id_ for type_id, code, id_ in link_attributes}
        converter = ProductRows(self.structure, by_code, self._made_up_ids.__next__)
        for product in products:
            rows += list(converter.of(product, id_of))
        return rows

    def _source_rows(self, skus: dict[str, str]) -> list[Row]:
        new = {key: sku for key, sku in skus.items() if key not in self.source_items}
        self.source_items.update({key: [] for key in new})
        items = self.fetcher.source_items(new.values())
        for item in items:
            self.source_items.setdefault(shop_key(item["sku"]), []).append(item)
        return [row("inventory_source_item", item) for item in items]

    def _replace_made_up_ids(self, products: list[Fetched]) -> None:
        with self.shop.connect() as connection:
            for product in products:
                if made_up := self._unread.pop(shop_key(product.sku), None):
                    connection.execute(
                        "UPDATE {catalog_product_link} SET linked_product_id = ?"
                        " WHERE linked_product_id = ?",
                        product.id,
                        made_up,
                    )
                    connection.delete("catalog_product_entity", "entity_id", [made_up])


def structure_of(mirror: Shop) -> Structure:
    return replace(read_structure(mirror), is_sandbox=False)


def _open(path: Path, config: Mapping[str, str]) -> Shop:
    return open_shop(AddressOnly(f"sqlite:///{path}", config))


def _insert(shop: Shop, rows: Iterable[Row]) -> None:
    grouped = defaultdict(list)
    for table, cells in rows:
        grouped[table, tuple(cells)].append(tuple(cells.values()))

    with shop.connect() as connection:
        # The calls are not one snapshot, so a row may name one that a later call did not show.
        connection.execute("PRAGMA foreign_keys = OFF")
        with connection.transaction():
            for (table, columns), values in grouped.items():
                connection.insert(table, columns, values, update=columns[:1])
        connection.execute("PRAGMA foreign_keys = ON")
