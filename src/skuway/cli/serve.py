"""`skuway serve`."""

import logging
from contextlib import ExitStack
from typing import Annotated

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.opening import open_installation
from skuway.cli.options import ConfigOption
from skuway.cli.stopping import leave_stragglers, wait_for_stop_signal
from skuway.runtime.access.users import has_users
from skuway.runtime.jobs.failures import choose_temporary_folder, outlast_outages
from skuway.runtime.jobs.logs import start_logging
from skuway.runtime.jobs.worker import Worker

log = logging.getLogger(__name__)
app = typer.Typer(add_completion=False)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    with_worker: Annotated[
        bool, typer.Option("--worker/--no-worker", help="Run jobs in this process too.")
    ] = True,
    config: ConfigOption = None,
) -> None:
    """Run the web app and both APIs, with a worker, until stopped."""
    from skuway.web.server import serving

    with open_installation(config) as installation:
        start_logging(installation.settings.worker.log_format)
        with ExitStack() as running:
            # The port opens last and closes first, so whoever reaches it finds all else running.
            outlast_outages(choose_temporary_folder)
            outlast_outages(installation.database.migrate)
            worker = running.enter_context(Worker(installation)) if with_worker else None
            url = running.enter_context(serving(installation, host, port))

            log.info("Skuway is at %s", url)
            if not has_users(installation):
                log.info("Nobody can sign in yet. Run: skuway user add NAME --role admin")
            wait_for_stop_signal()
            log.info("Stopping. Unfinished jobs go on from their checkpoints.")

        if worker:
            leave_stragglers(worker)
