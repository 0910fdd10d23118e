"""What the shop holds for some products, as the facts that `unchanged` compares."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from skuway.magento.database.connection import Connection, Row
from skuway.magento.loader.aspects.urls import NOT_VISIBLE
from skuway.magento.loader.context import Context
from skuway.magento.loader.draft import Entity
from skuway.product.shop_config import CATEGORY_PRODUCT_URLS
from skuway.product.stock_fields import NEW_ITEM

Subject: TypeAlias = int | str
"""An attribute's id, a column of the stock item, or one of the four below."""
TYPE, SET, WEBSITE, CATEGORY = "type", "set", "website", "category"

Fact: TypeAlias = Row
"""A product's id, a subject, a store view's id and a value."""

# The loader restocks a product that ran out, frees one that is stranded, and aligns the source.
_STOCK_THAT_STAYS = """
FROM {cataloginventory_stock_item by product_id}
WHERE product_id IN ? AND stock_id = 1 AND is_in_stock = 1
  AND (SELECT MIN(stock_status) FROM {cataloginventory_stock_status by product_id}
    WHERE product_id = {cataloginventory_stock_item}.product_id) IS NOT FALSE
"""
_AND_WITH_MSI = """
  AND (SELECT status = 1 AND quantity + 0 = qty + 0 FROM {catalog_product_entity} product
    JOIN {inventory_source_item} item ON item.sku = product.sku AND source_code = 'default'
    WHERE product.entity_id = product_id)
"""


def read_facts(
    context: Context, connection: Connection, products: Sequence[Entity], subjects: set[Subject]
) -> tuple[set[Fact], set[int]]:
    """Return the facts on these subjects, and the products that the loader must see anyway."""
    ids, attributes = [one.id for one in products], context.structure.attributes
    of_urls = {attributes["url_key"].id, attributes["visibility"].id}
    affects_urls = not subjects.isdisjoint((*of_urls, WEBSITE, CATEGORY))
    config = context.config
    if affects_urls and (config.has_hidden or config.get(CATEGORY_PRODUCT_URLS, "0") == "1"):
        return set(), set(ids)

    values = _values(context, connection, ids, subjects | of_urls if affects_urls else subjects)
    facts = set(values)
    facts.update((one.id, TYPE, 0, one.type_id) for one in products)
    facts.update((one.id, SET, 0, one.set_id) for one in products)
    facts.update(_stock(context, connection, ids, [one for one in NEW_ITEM if one in subjects]))
    if CATEGORY in subjects:
        facts.update(_places(connection, "catalog_category_product", CATEGORY, ids))
    if not affects_urls:
        return facts, set()

    facts.update(websites := _places(connection, "catalog_product_website", WEBSITE, ids))
    url_values = [one for one in values if one[1] in of_urls]
    return facts, _may_lack_urls(context, connection, ids, url_values, websites)


def _values(
    context: Context, connection: Connection, ids: list[int], subjects: set[Subject]
) -> list[Fact]:
    by_backend = defaultdict(list)
    for attribute in context.structure.attributes.values():
        if attribute.id in subjects:
            by_backend[attribute.backend].append(attribute.id)

    rows: list[Fact] = []
    for backend, attribute_ids in by_backend.items():
        rows += connection.rows(
            "SELECT entity_id, attribute_id, store_id, value"
            f" FROM {{catalog_product_entity_{backend} by entity_id}}"
            " WHERE entity_id IN ? AND attribute_id + 0 IN ? AND value IS NOT NULL",
            ids,
            attribute_ids,
        )
    return rows


def _places(connection: Connection, table: str, subject: str, ids: list[int]) -> Sequence[Fact]:
    return connection.rows(
        f"SELECT product_id, ?, 0, {subject}_id FROM {{{table} by product_id}}"
        " WHERE product_id IN ?",
        subject,
        ids,
    )


def _stock(
    context: Context, connection: Connection, ids: list[int], columns: list[str]
) -> Iterable[Fact]:
    if not columns:
        return ()
    statement = f"SELECT product_id, {', '.join(columns)}{_STOCK_THAT_STAYS}"
    rows = connection.rows(statement + (_AND_WITH_MSI if context.structure.sources else ""), ids)
    return [(row[0], name, 0, row[at]) for at, name in enumerate(columns, 1) for row in rows]


def _may_lack_urls(
    context: Context,
    connection: Connection,
    ids: list[int],
    values: list[Fact],
    websites: Iterable[Fact],
) -> set[int]:
    """The loader gives a product each page that it lacks. Store views' own keys are left to it."""
    key_id = context.structure.attributes["url_key"].id
    keys = {id_: key for id_, attribute_id, _, key in values if attribute_id == key_id and key}
    hidden = {id_ for id_, subject, _, one in values if subject != key_id and one == NOT_VISIBLE}
    pages = set(
        connection.rows(
            "SELECT entity_id, store_id, request_path FROM {url_rewrite by entity_id}"
            " WHERE entity_id IN ? AND entity_type = 'product' AND redirect_type = 0"
            " AND target_path NOT LIKE '%/category/%'",
            ids,
        )
    )

    doubtful = {id_ for id_, _, store_id, _ in values if store_id} | (set(ids) - keys.keys())
    for store in context.structure.stores:
        doubtful.update(
            id_
            for id_, _, _, website_id in websites
            if website_id == store.website_id
            and id_ not in hidden
            and (id_, store.id, f"{keys.get(id_)}{store.product_url_suffix}") not in pages
        )
    return doubtful
