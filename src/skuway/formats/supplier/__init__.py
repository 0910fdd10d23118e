"""A supplier's own spreadsheet, read through a mapping of its columns to Magento's."""
