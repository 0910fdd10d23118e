"""The words that every part shares. No I/O."""
