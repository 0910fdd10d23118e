"""`skuway heartbeat`."""

import logging

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.job_text import job_line
from skuway.cli.opening import open_installation
from skuway.cli.options import ConfigOption, JsonOption
from skuway.cli.output import print_json
from skuway.cli.stopping import treat_sigterm_as_ctrl_c
from skuway.runtime.jobs.heartbeat import HeartbeatReport, run_heartbeat
from skuway.runtime.jobs.logs import start_logging
from skuway.runtime.jobs.tables import State

app = typer.Typer(add_completion=False)


@app.command()
def heartbeat(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Do all due work, and what follows from it, until none is left."""
    with open_installation(config) as installation:
        start_logging(installation.settings.worker.log_format, logging.ERROR)
        treat_sigterm_as_ctrl_c()
        report = run_heartbeat(installation)

    if as_json:
        print_json(report)
    else:
        print_report(report)


def print_report(report: HeartbeatReport) -> None:
    lines = [*map(job_line, report.ended), *waiting_lines(report)]
    typer.echo("\n".join(lines) or "Nothing to do.")


def waiting_lines(report: HeartbeatReport) -> list[str]:
    shown = [job for job in report.left if job.state != State.QUEUED or job.scheduled_for]
    lines = [job_line(job) for job in shown]
    if queued := len(report.left) - len(shown):
        lines.append(f"Queued behind these: {queued}.")
    return lines + [
        f"The scan {failure.scan} of tenant {failure.tenant} waits: {failure.error}"
        for failure in report.failed_scans
    ]
