"""The one table in which Magento lists the children of every kind of parent."""

from collections import defaultdict

from skuway.magento.loader.aspects.links import GROUPED
from skuway.magento.loader.batch import Batch, existing_ids
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec
from skuway.magento.salability.stock_levels import read_parents

RELATIONS = TableSpec("catalog_product_relation", None, "parent_id", ("child_id",))
CHILD_ASPECTS = frozenset({"variants", "bundle", "associated"})


def write(batch: Batch) -> None:
    parents = [one for one in batch.products if not CHILD_ASPECTS.isdisjoint(one.changed)]
    if not parents or batch.is_dry:
        return

    ids = [parent.id for parent in parents]
    children: dict[int, RowsByKey] = defaultdict(dict)
    for parent_id, child_id in batch.connection.rows(
        "SELECT parent_id, product_id FROM {catalog_product_super_link by parent_id}"
        "  WHERE parent_id IN ?"
        " UNION ALL SELECT product_id, linked_product_id FROM {catalog_product_link by product_id}"
        "  WHERE product_id IN ? AND link_type_id = ?"
        " UNION ALL SELECT parent_id, product_id FROM {catalog_product_bundle_option}"
        "  JOIN {catalog_product_bundle_selection} USING (option_id) WHERE parent_id IN ?",
        ids,
        ids,
        GROUPED,
        ids,
    ):
        children[parent_id][(child_id,)] = ()

    rows = OwnedRows(batch, RELATIONS, existing_ids(parents))
    for parent_id in ids:
        rows.set(parent_id, children[parent_id])
    rows.write()


def parents_of(batch: Batch, child_ids: list[int]) -> set[int]:
    return set().union(*read_parents(batch.connection, child_ids).values())
