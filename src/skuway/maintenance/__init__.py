"""Work across both halves: `skuway doctor`, retention, and copying the database."""
