"""What both halves keep in order to share a shop with its other writers."""
