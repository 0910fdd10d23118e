"""The web app and both HTTP APIs."""
