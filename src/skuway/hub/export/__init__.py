"""The hub's or the shop's products as a file for people and other programs."""
