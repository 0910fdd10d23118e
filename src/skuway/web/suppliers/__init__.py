"""Suppliers and the mappings of their columns."""
