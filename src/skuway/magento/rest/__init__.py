"""A shop that is reached through Magento's REST API.

The rules stay in one place. What the API shows of a batch is put into a `mirror`, a temporary
sandbox. The loader changes the mirror, and only the difference is sent to the shop.
"""
