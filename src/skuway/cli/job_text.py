"""A job in words, for every command that starts or shows one."""

from datetime import datetime

import typer
from msgspec import structs

from skuway.cli.output import print_json, printable
from skuway.cli.receipt_text import receipt_line
from skuway.hub.receipts.reading import receipt_of
from skuway.hub.receipts.records import Status
from skuway.runtime.jobs.records import (
    JobRecord,
    get_job,
    list_files,
    list_problems,
    problem_groups,
)
from skuway.runtime.jobs.tables import State
from skuway.runtime.settings.root import DEFAULT_TENANT
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.stale_caches import find_stale

PROBLEMS_SHOWN_PER_CAUSE = 20
PROBLEMS_IN_JSON = 10_000


def counts_text(job: JobRecord) -> str:
    return ", ".join(
        f"{count:,} {name.replace('_', ' ')}" for name, count in job.counts.items() if count
    )


def state_text(job: JobRecord) -> str:
    return f"{job.state} and undone" if job.undo_state is State.FINISHED else job.state


def job_line(job: JobRecord) -> str:
    tenant = "" if job.tenant == DEFAULT_TENANT else f" of {job.tenant}"
    counts = f" ({counts_text(job)})" if counts_text(job) else ""
    return (
        f"Job {job.id}{tenant} {state_text(job)}: {job.title}{counts}. {job.reason or ''}".strip()
    )


def print_job(tenant: Tenant, job_id: int, as_json: bool) -> None:
    if as_json:
        details = {
            "problem_groups": problem_groups(tenant, get_job(tenant, job_id).id),
            "problems": list_problems(tenant, job_id, limit=PROBLEMS_IN_JSON),
            "files": list_files(tenant, job_id),
            "receipt": receipt_of(tenant, get_job(tenant, job_id)),
            "stale_caches": find_stale(tenant, job_id),
        }
        print_json(structs.asdict(get_job(tenant, job_id)) | details)
    else:
        _print_details(tenant, job_id)


def _print_details(tenant: Tenant, job_id: int) -> None:
    job = get_job(tenant, job_id)
    typer.echo(job_line(job))
    facts = {
        "Kind": job.kind,
        "Asked by": job.actor,
        "Approved by": job.approved_by,
        "Undone by": job.undone_by and f"job {job.undone_by}, {job.undo_state}",
        "Created": local_time(job.created_at),
        "Started": local_time(job.started_at),
        "Ended": local_time(job.ended_at),
        "Next try": job.state is State.WAITING and local_time(job.due_at),
        "Attempts": job.attempts,
        "Progress": job.total and f"{job.done:,} of {job.total:,}",
        "Files": ", ".join(file.name for file in list_files(tenant, job_id)),
    }
    for name, value in facts.items():
        if value:
            typer.echo(f"  {name:<12} {value}")

    if receipt := receipt_of(tenant, job):
        verb = "would be" if job.kind == "dry_run" else "are"
        typer.echo(f"\nThe rows {verb}: {receipt_line(receipt)}")
        if Status.ON_ITS_WAY in receipt.statuses:
            typer.echo(
                f"A worker or heartbeat takes them on. Follow them: skuway job show {job.id}"
            )

    if stale := find_stale(tenant, job_id):
        if stale.error:
            typer.echo(f"\n{printable(stale.error)}")
        typer.echo(f"\nShoppers see this job's changes only after you run: {stale.command}")
        typer.echo("Then run: skuway cache done")

    for group in problem_groups(tenant, job_id):
        typer.echo(f"\n{'Warning' if group.warning else 'Error'} {group.code}: {group.count:,}")
        for problem in list_problems(
            tenant, job_id, code=group.code, warning=group.warning, limit=PROBLEMS_SHOWN_PER_CAUSE
        ):
            typer.echo(f"  {printable(problem)}")


def local_time(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}" if moment else ""
