"""What the guards hold: single values, and the differences of a whole file."""
