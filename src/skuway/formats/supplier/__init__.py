"""A supplier's own file, read through a mapping of its columns to Magento's."""
