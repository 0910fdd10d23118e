"""Taking suppliers' files into the catalog."""
