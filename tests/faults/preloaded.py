"""What a heartbeat imports. Hundreds are forked from one process that has done it already."""

import sqlalchemy.dialects.postgresql.psycopg  # noqa: F401

import skuway.job_modules  # noqa: F401
import tests.faults.boundaries  # noqa: F401
