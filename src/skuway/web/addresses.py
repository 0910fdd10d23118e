"""The addresses of pages that several features link to."""

from urllib.parse import quote


def product_address(sku: str) -> str:
    """A browser reads `..` in a path as a move, even escaped. A space after it is ignored here."""
    return f"/products/{quote(f'{sku} ' if sku in ('.', '..') else sku, safe='')}"
