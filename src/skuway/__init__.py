"""Supplier files in, live Magento 2 products out, and a true receipt for every SKU."""
