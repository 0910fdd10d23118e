"""Finding products in the catalog: by words, by filters, in an order, a page at a time."""
