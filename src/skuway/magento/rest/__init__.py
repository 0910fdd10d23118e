"""A shop that is reached through Magento's REST API."""
