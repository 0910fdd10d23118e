"""Bulk requests: accepted, queued in order, and answered for item by item."""
