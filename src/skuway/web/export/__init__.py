"""Products as a file to download."""
