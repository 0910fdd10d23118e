"""Who may do what: users, their sessions, tokens and OAuth integrations."""
