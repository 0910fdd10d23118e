"""What a heartbeat imports. Hundreds are forked from one process that has done it already."""

import sqlalchemy.dialects.postgresql.psycopg  # noqa: F401

import skuway.cli.app
import skuway.job_modules
import skuway.magento.database.mysql
import skuway.runtime.jobs.job_queue  # noqa: F401
import tests.faults.boundaries  # noqa: F401
