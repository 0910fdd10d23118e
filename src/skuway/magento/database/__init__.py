"""A shop's database: its tables and the connections to it."""
