"""Tracked jobs: their progress, problems and files, and what a person can do to them."""
