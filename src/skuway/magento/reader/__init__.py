"""Reading a shop's products, a batch at a time and each batch from one snapshot."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from skuway.magento.database.connection import Connection
from skuway.magento.database.shop import Shop
from skuway.magento.reader import (
    extras,
    fixed_taxes,
    gallery,
    placement,
    relations,
    selling,
    values,
)
from skuway.magento.reader.batch import Batch
from skuway.magento.reader.batch import ShopProduct as ShopProduct
from skuway.magento.reader.sizes import text_sizes
from skuway.product.batches import sized_batches
from skuway.product.change import ProductChange, sku_key
from skuway.product.folding import COLLECTIONS
from skuway.product.structure import Structure

BATCH_SIZE = 500

_READERS = {
    "values": values.read_values,
    "websites": placement.read_websites,
    "categories": placement.read_categories,
    "stock": selling.read_stock,
    "sources": selling.read_sources,
    "tier_prices": selling.read_tier_prices,
    "images": gallery.read_images,
    "links": relations.read_links,
    "variants": relations.read_variants,
    "bundle": relations.read_bundles,
    "custom_options": extras.read_custom_options,
    "downloads": extras.read_downloads,
    "fixed_taxes": fixed_taxes.read_fixed_taxes,
}
ASPECTS = frozenset({*_READERS, "urls"})
_ASPECT_OF_PART = {
    "axes": "variants",
    "download_links": "downloads",
    "download_samples": "downloads",
}


def read_products(
    shop: Shop,
    structure: Structure,
    skus: Iterable[str] | None = None,
    *,
    attributes: Collection[str] | None = None,
    aspects: Collection[str] = ASPECTS,
) -> Iterator[ShopProduct]:
    """Yield every product, the oldest first, or those of `skus` that the shop has.

    Image roles come with the images. To have them as values, name them in `attributes`.
    """

    def read(ids: Collection[int], connection: Connection) -> list[ShopProduct]:
        return read_batch(connection, structure, ids, attributes=attributes, aspects=aspects)

    for ids in list_products(shop) if skus is None else _ids_of(shop, iter(skus)):
        sizes = Counter(text_sizes(shop, ids) if "values" in aspects else {})
        for some in sized_batches(sorted(ids), BATCH_SIZE, sizes.__getitem__):
            yield from shop.transact(partial(read, some), read_only=True)


def split_by_size(shop: Shop, skus: Sequence[str]) -> Iterator[list[str]]:
    ids = find_products(shop, [sku for sku in skus if "\0" not in sku]) if skus else {}
    sizes = text_sizes(shop, ids.values())
    return sized_batches(skus, len(skus), lambda sku: sizes.get(ids.get(sku_key(sku), 0), 0))


def named_by(changes: Iterable[ProductChange]) -> tuple[set[str], set[str], set[str]]:
    """Return the SKUs, attribute codes and aspects that canonical changes name."""
    skus, codes, parts = set(), set[str](), set[str]()
    for change in changes:
        skus.add(change.sku)
        codes.update(*change.values.values())
        parts.update(name for name in ("stock", "links", *COLLECTIONS) if getattr(change, name))

    return skus, codes, {"values", *(_ASPECT_OF_PART.get(name, name) for name in parts)}


def read_batch(
    connection: Connection,
    structure: Structure,
    ids: Collection[int],
    *,
    attributes: Collection[str] | None = None,
    aspects: Collection[str] = ASPECTS,
) -> list[ShopProduct]:
    """Read products by id, inside the caller's transaction."""
    products = {
        id_: ProductChange(sku, type_id=type_id, attribute_set=attribute_set)
        for id_, sku, type_id, attribute_set in connection.rows(
            "SELECT entity_id, sku, type_id, attribute_set_id"
            " FROM {catalog_product_entity by entity_id}"
            " WHERE entity_id IN ? AND sku <> '' ORDER BY 1",
            list(ids),
        )
    }
    if not products:
        return []

    batch = Batch(connection, structure, products, attributes)
    for aspect, read in _READERS.items():
        if aspect in aspects:
            read(batch)

    paths = placement.read_url_paths(batch) if "urls" in aspects else {}
    return [ShopProduct(id_, product, paths.get(id_, {})) for id_, product in products.items()]


def count_products(shop: Shop) -> int:
    with shop.connect() as connection:
        return int(connection.value("SELECT COUNT(*) FROM {catalog_product_entity}"))


def list_products(shop: Shop, after_id: int = 0) -> Iterator[dict[int, str]]:
    """Yield SKUs by id, a batch at a time, the oldest first."""
    while True:
        with shop.connect() as connection:
            rows = connection.rows(
                "SELECT entity_id, sku FROM {catalog_product_entity}"
                " WHERE entity_id > ? AND sku <> '' ORDER BY 1 LIMIT ?",
                after_id,
                BATCH_SIZE,
            )
        if not rows:
            return
        yield dict(rows)
        after_id = rows[-1][0]


def find_products(shop: Shop, skus: Collection[str]) -> dict[str, int]:
    """Return ids by `sku_key`. Where the shop has one SKU twice, the older product is meant."""
    with shop.connect() as connection:
        rows = connection.rows(
            "SELECT sku, entity_id FROM {catalog_product_entity by sku}"
            " WHERE sku IN ? ORDER BY 2 DESC",
            # MySQL will not even compare an emoji with a column that cannot hold one.
            [sku.strip() for sku in skus if shop.is_sandbox or max(sku, default="") <= "\uffff"],
        )
    # The database also takes é for e.
    keys = set(map(sku_key, skus))
    return {key: id_ for sku, id_ in rows if (key := sku_key(sku)) in keys}


def _ids_of(shop: Shop, skus: Iterator[str]) -> Iterator[Collection[int]]:
    while wanted := list(islice(skus, BATCH_SIZE)):
        yield find_products(shop, wanted).values()
