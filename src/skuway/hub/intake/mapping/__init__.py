"""Suppliers' ids and names in the shop's terms, and the changes that wait for one."""
