"""Magento's caches that someone must clean before shoppers see a change."""
