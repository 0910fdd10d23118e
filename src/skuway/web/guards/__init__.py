"""The differences of a file that a guard holds, on its job's page."""
