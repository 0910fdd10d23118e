"""Messages to other systems and to people. Each is a job, so it outlasts any outage."""
