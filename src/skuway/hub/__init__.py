"""The catalog hub: supplier files and edits in, JSONL out, feedback back."""
