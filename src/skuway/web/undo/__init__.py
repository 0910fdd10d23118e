"""Undoing a job."""
