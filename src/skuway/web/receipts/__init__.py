"""A file's receipt on its job's page, and its refused rows."""
