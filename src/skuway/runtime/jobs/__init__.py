"""Tracked jobs and recurring scans.

A job's row is the truth about it, and commits with the change that asked for it. The engine
hands due rows to DBOS, which runs them; a worker and a heartbeat both run that engine.
"""
