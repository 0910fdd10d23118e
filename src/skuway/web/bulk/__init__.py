"""Bulk requests, pipelines and their uploads."""
