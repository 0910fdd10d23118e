"""The first page: what waits, what runs, and what needs a person."""
