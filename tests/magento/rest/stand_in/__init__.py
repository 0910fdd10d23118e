"""Magento 2.4.7's synchronous REST API on loopback, with the traps of its product save.

It shares no code with Skuway's writer. `test_contract.py` runs against a real Magento too, which
is how this stays true to it.
"""
