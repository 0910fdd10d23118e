"""What people change by hand: edits, bulk actions, and decisions on values that wait."""
