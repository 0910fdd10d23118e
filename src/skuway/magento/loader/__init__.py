"""Writes product changes into a shop's tables: in batches, and only what differs."""

from skuway.magento.loader.options import LoadOptions

__all__ = ["LoadOptions"]
