"""Uploading a file, seeing what it would change, and starting it."""
