"""The catalog, and the way products come into it and go out to the shop."""
