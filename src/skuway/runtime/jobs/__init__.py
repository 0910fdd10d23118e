"""Tracked jobs and recurring scans.

A job's row is the truth about it, and commits with the change that asked for it. Workers
share out the due rows through DBOS; `skuway heartbeat` runs them in its own threads.
"""
