"""The shop's category tree, and the options of its attributes."""
