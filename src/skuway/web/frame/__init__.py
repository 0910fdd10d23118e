"""What the shell of every page needs, and the routes that hold no tenant's data."""
