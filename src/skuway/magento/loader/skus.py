"""SKUs are compared by `skuway.product.skus`."""

from skuway.product.skus import shop_key

__all__ = ["shop_key"]
