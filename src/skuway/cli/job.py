"""`skuway job`."""

import sys
from typing import Annotated

import typer

from skuway.cli.job_text import counts_text, job_line, local_time, print_job, state_text
from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, print_table
from skuway.runtime.jobs import control
from skuway.runtime.jobs.records import (
    get_job,
    list_files,
    list_jobs,
)
from skuway.runtime.jobs.tables import State
from skuway.runtime.storage.installation import Tenant

app = typer.Typer(add_completion=False, no_args_is_help=True, help="List, inspect and steer jobs.")

JobArgument = Annotated[int, typer.Argument(metavar="JOB", help="The job's number.")]


@app.command("list")
def list_command(
    state: Annotated[list[State] | None, typer.Option(help="Only jobs in this state.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many to list.")] = 30,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """List jobs, newest first."""
    with open_tenant(config, tenant) as opened:
        jobs = list_jobs(opened, states=state or (), limit=limit)

    if as_json:
        print_json(jobs)
    elif jobs:
        rows = [
            (
                job.id,
                local_time(job.created_at),
                state_text(job),
                job.title,
                job.reason or counts_text(job),
            )
            for job in jobs
        ]
        print_table(["Job", "Created", "State", "Title", "Result"], rows)
    else:
        typer.echo("No jobs.")


@app.command()
def show(
    job_id: JobArgument,
    file: Annotated[
        str | None, typer.Option(help="Write this file of the job to standard output.")
    ] = None,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show a job with its counts, times, problems and files."""
    with open_tenant(config, tenant) as opened:
        if file is None:
            print_job(opened, job_id, as_json)
        else:
            _write_file(opened, get_job(opened, job_id).id, file)


@app.command()
def retry(
    job_id: JobArgument,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Run a failed or cancelled job again, or a waiting one now."""
    with open_tenant(config, tenant) as opened:
        control.retry(opened, job_id)
        _print_state(opened, job_id, as_json)


@app.command()
def approve(
    job_id: JobArgument,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Let a held job go on."""
    with open_tenant(config, tenant) as opened:
        control.approve(opened, job_id, command_line_actor())
        _print_state(opened, job_id, as_json)


@app.command()
def reject(
    job_id: JobArgument,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """End a held job without applying it."""
    with open_tenant(config, tenant) as opened:
        control.reject(opened, job_id, command_line_actor())
        _print_state(opened, job_id, as_json)


@app.command()
def cancel(
    job_id: JobArgument,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Stop a job. What it has already written stays."""
    with open_tenant(config, tenant) as opened:
        control.cancel(opened, job_id, command_line_actor())
        _print_state(opened, job_id, as_json)


def _print_state(tenant: Tenant, job_id: int, as_json: bool) -> None:
    job = get_job(tenant, job_id)
    if as_json:
        print_json(job)
    else:
        typer.echo(job_line(job))


def _write_file(tenant: Tenant, job_id: int, name: str) -> None:
    digests = {file.name: file.digest for file in list_files(tenant, job_id)}
    if name not in digests:
        fail(f'Job {job_id} has no file "{name}". It has {", ".join(digests) or "none"}.', 1)
    sys.stdout.buffer.writelines(tenant.files.chunks(digests[name]))
