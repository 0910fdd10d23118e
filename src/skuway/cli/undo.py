"""`skuway undo`."""

from typing import Annotated

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.heartbeat import waiting_lines
from skuway.cli.job import JobArgument
from skuway.cli.job_text import print_job
from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.other_shop import tenant_for_shop
from skuway.runtime.jobs.heartbeat import run_heartbeat, run_one_job
from skuway.runtime.jobs.tables import State
from skuway.undo import start_undo
from skuway.undo.in_hub import undo_in_hub

app = typer.Typer(add_completion=False)


@app.command()
def undo(
    job_id: JobArgument,
    shop: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="The database that a direct import wrote to, if not the one in the settings.",
        ),
    ] = None,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Take back a supplier file, grid save, bulk action, import or bulk request."""
    with open_tenant(config, tenant) as opened:
        undo_id = start_undo(opened, job_id, command_line_actor())
        job = run_one_job(tenant_for_shop(opened, shop), undo_id)
        if job.kind == undo_in_hub.name:
            # The restored versions still have to be published to the shop.
            report = run_heartbeat(opened.installation)
            for line in waiting_lines(report):
                typer.echo(line, err=True)
        elif job.state is State.WAITING and not shop:
            typer.echo(
                f"For a shop other than the settings': skuway undo {job_id} --shop URL", err=True
            )
        print_job(opened, undo_id, as_json)

    raise typer.Exit(0 if job.state is State.FINISHED and not job.counts.get("refused") else 1)
