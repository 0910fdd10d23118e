"""Masking passwords, for the modules that have not moved to `skuway.product.secrets`."""

from skuway.product.secrets import without_passwords

__all__ = ["without_passwords"]
