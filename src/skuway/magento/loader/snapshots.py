"""Products before and after a batch, for a caller that keeps them for undo."""

from skuway.magento.loader.batch import Batch, PendingProduct, existing_ids
from skuway.product.change import ProductChange


def before(batch: Batch) -> dict[int, ProductChange]:
    if not _is_wanted(batch):
        return {}
    return _read(batch, existing_ids((*batch.products, *batch.deleted)))


def after(batch: Batch) -> dict[int, ProductChange]:
    if not _is_wanted(batch):
        return {}
    created = {one.id: _statuses(batch, one) for one in batch.products if one.entity is None}
    return created | _read(batch, existing_ids(one for one in batch.products if one.changed))


def _is_wanted(batch: Batch) -> bool:
    return batch.context.options.keep_earlier is not None and not batch.is_dry


def _read(batch: Batch, ids: list[int]) -> dict[int, ProductChange]:
    if not ids:
        return {}

    from skuway.magento.reader import read_batch

    return {one.id: one.change for one in read_batch(batch.connection, batch.structure, ids)}


def _statuses(batch: Batch, product: PendingProduct) -> ProductChange:
    """Undo only disables a new product, so the rest of it is not worth reading back."""
    status_id = batch.structure.attributes["status"].id
    return ProductChange(
        product.sku,
        values={
            store.code: {"status": status}
            for store in batch.structure.stores
            if (status := product.values.get((status_id, store.id)))
        },
    )
