"""From the outbox to the shop side, and its answers back."""
