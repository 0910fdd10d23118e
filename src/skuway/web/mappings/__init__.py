"""Mappings, and the unknown values that products wait for."""
