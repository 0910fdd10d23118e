"""Readiness and metrics, for load balancers and Prometheus."""
