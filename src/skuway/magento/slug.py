"""URL keys are spelled by `skuway.product.slug`."""

from skuway.product.slug import slug

__all__ = ["slug"]
