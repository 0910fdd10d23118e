"""Import pipelines: ordered steps with states, attempts and logs."""
