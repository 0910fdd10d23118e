"""Publishing the outbox as JSONL files."""
