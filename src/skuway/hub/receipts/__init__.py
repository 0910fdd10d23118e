"""A file's receipt: what has become of each of its rows, as far as the shop."""
