"""Fetching suppliers' files from their own servers, into the intake."""
