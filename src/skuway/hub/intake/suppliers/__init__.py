"""Suppliers who send spreadsheets of their own."""
