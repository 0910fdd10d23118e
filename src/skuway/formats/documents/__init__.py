"""XML and JSON of any shape, streamed as records whose nested values become columns."""
