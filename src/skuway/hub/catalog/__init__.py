"""The products that the hub holds, their history and their outbox."""
