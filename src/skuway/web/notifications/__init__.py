"""Where messages go, and how they fared."""
