"""The products grid, the product page, and their API."""
