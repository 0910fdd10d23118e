"""CSV files on their way into a pipeline."""
