"""Making sure that Magento's indexers, and through them its page cache, learn of a batch."""

from skuway.magento import indexers
from skuway.magento.loader.batch import Batch

_STOCK = {"cataloginventory_stock", "inventory"}
_LISTING = {"catalog_product_category", "catalog_category_product"}
_ALWAYS = {"catalog_product_price", "catalogsearch_fulltext"}
_VALUES = {"catalog_product_attribute", "catalogrule_product", "catalog_product_flat"}
_EVERYTHING = _STOCK | _LISTING | _VALUES
_INDEXERS = {
    "stock": _STOCK,
    "sources": _STOCK,
    "values": _VALUES,
    "categories": _LISTING | {"catalogrule_product"},
    **dict.fromkeys(("type_id", "attribute_set", "websites"), _EVERYTHING),
    **dict.fromkeys(("variants", "bundle", "associated"), _EVERYTHING),
}

# Magento has no trigger on the tables of these aspects.
_UNWATCHED = frozenset(
    {"images", "urls", "axes", "bundle", "custom_options", "download_links", "download_samples"}
)
_CHANGELOGS = ("catalog_product_price", "catalogsearch_fulltext")


def announce(batch: Batch, bereft_parents: set[int]) -> None:
    aspects = set().union(*(product.changed for product in batch.products))
    if not aspects and not batch.deleted:
        return

    stale = _ALWAYS.union(*(_INDEXERS.get(aspect, ()) for aspect in aspects))
    if batch.deleted or _changes_visibility(batch):
        stale |= _EVERYTHING
    indexers.invalidate(batch.connection, stale)

    # Nor do the rows that a foreign key deletes fire any.
    unseen = bereft_parents | {product.id for product in batch.deleted}
    unseen.update(
        product.id
        for product in batch.products
        if product.entity and not _UNWATCHED.isdisjoint(product.changed)
    )
    if unseen:
        _add_to_changelogs(batch, sorted(unseen))


def _changes_visibility(batch: Batch) -> bool:
    ids = {batch.structure.attributes[code].id for code in ("status", "visibility")}
    return any(place[0] in ids for product in batch.products for place in product.changed_values)


def _add_to_changelogs(batch: Batch, ids: list[int]) -> None:
    for (view,) in batch.connection.rows(
        "SELECT view_id FROM {mview_state} WHERE mode = 'enabled' AND view_id IN ? ORDER BY 1",
        _CHANGELOGS,
    ):
        if f"{view}_cl" in batch.context.shop.tables:
            batch.insert(f"{view}_cl", ("entity_id",), [(id_,) for id_ in ids])
