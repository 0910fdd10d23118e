"""A shop's structure: its stores, attributes, attribute sets and categories."""
