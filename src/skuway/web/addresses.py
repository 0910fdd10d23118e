"""The addresses of pages that several features link to."""

from urllib.parse import quote, urlencode


def product_address(sku: str) -> str:
    """A browser reads a path of dots as a move between folders, even when it is escaped."""
    if sku in (".", ".."):
        return f"/product?{urlencode({'sku': sku})}"
    return f"/products/{quote(sku, safe='')}"
