"""One module for each part of a product that has tables of its own."""
