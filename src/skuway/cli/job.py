"""`skuway job`."""

import sys
from datetime import datetime
from typing import Annotated

import typer
from msgspec import structs

from skuway.cli.job_text import counts_text, job_line
from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, print_table
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs import control
from skuway.runtime.jobs.records import (
    get_job,
    list_files,
    list_jobs,
    list_problems,
    problem_groups,
)
from skuway.runtime.jobs.tables import State

app = typer.Typer(add_completion=False, no_args_is_help=True, help="List, inspect and steer jobs.")

JobArgument = Annotated[int, typer.Argument(metavar="JOB", help="The job's number.")]

PROBLEMS_SHOWN_PER_CAUSE = 5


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
            (job.id, _local(job.created_at), job.state, job.title, job.reason or counts_text(job))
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
        job = get_job(opened, job_id)
        if file is not None:
            _write_file(opened, job_id, file)
        elif as_json:
            problems, files = problem_groups(opened, job_id), list_files(opened, job_id)
            print_json({**structs.asdict(job), "problems": problems, "files": files})
        else:
            _print_details(opened, job_id)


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


def _print_details(tenant: Tenant, job_id: int) -> None:
    job = get_job(tenant, job_id)
    typer.echo(job_line(job))
    facts = {
        "Kind": job.kind,
        "Asked by": job.actor,
        "Approved by": job.approved_by,
        "Created": _local(job.created_at),
        "Started": _local(job.started_at),
        "Ended": _local(job.ended_at),
        "Next try": job.state is State.WAITING and _local(job.due_at),
        "Attempts": job.attempts,
        "Progress": job.total and f"{job.done:,} of {job.total:,}",
        "Files": ", ".join(file.name for file in list_files(tenant, job_id)),
    }
    for name, value in facts.items():
        if value:
            typer.echo(f"  {name:<12} {value}")

    for group in problem_groups(tenant, job_id):
        typer.echo(f"\n{'Warning' if group.warning else 'Error'} {group.code}: {group.count:,}")
        for problem in list_problems(
            tenant, job_id, code=group.code, limit=PROBLEMS_SHOWN_PER_CAUSE
        ):
            typer.echo(f"  {problem}")


def _write_file(tenant: Tenant, job_id: int, name: str) -> None:
    digests = {file.name: file.digest for file in list_files(tenant, job_id)}
    if name not in digests:
        fail(f'Job {job_id} has no file "{name}". It has {", ".join(digests) or "none"}.', 1)
    sys.stdout.buffer.writelines(tenant.files.chunks(digests[name]))


def _local(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}" if moment else ""
