"""Settings, our own database, tracked jobs and schedules."""
