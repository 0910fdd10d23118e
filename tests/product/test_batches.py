from skuway.product.batches import BATCH_BYTES, change_bytes, sized_batches
from skuway.product.change import ProductChange


def sizes(description, products, count):
    changes = [ProductChange("A", values={"de": {"description": description}})] * products
    return [len(batch) for batch in sized_batches(changes, count, change_bytes)]


def test_small_products_are_cut_by_count():
    assert sizes("Soft.", 5, count=2) == [2, 2, 1]


def test_large_products_are_cut_by_bytes():
    assert sizes("x" * (BATCH_BYTES // 2), 7, count=500) == [3, 3, 1]
