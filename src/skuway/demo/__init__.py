"""A whole installation in one folder, with sample supplier files."""
