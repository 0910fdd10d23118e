"""`skuway.toml`: a module for each section."""
