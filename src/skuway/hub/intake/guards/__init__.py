"""Keeping harmful prices and files out of the shop until a person has seen them."""
