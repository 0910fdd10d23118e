"""Pulling the shop, and the drift between it and the hub."""
