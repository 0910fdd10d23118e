"""`skuway worker`."""

import logging

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.opening import open_installation
from skuway.cli.options import ConfigOption
from skuway.cli.stopping import leave_stragglers, wait_for_stop_signal
from skuway.runtime.jobs.logs import start_logging
from skuway.runtime.jobs.worker import Worker

log = logging.getLogger(__name__)
app = typer.Typer(add_completion=False)


@app.command()
def worker(config: ConfigOption = None) -> None:
    """Run jobs and scans until stopped, without the web app."""

    with open_installation(config) as installation:
        start_logging(installation.settings.worker.log_format)
        with Worker(installation) as running:
            log.info("The worker is running for %s.", ", ".join(installation.tenants))
            wait_for_stop_signal()
            log.info("Stopping. Unfinished jobs go on from their checkpoints.")
        leave_stragglers(running)
