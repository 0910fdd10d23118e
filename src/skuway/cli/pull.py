"""`skuway pull`."""

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.job_text import print_job
from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.hub.follow.jobs import run_now, start_pull

app = typer.Typer(add_completion=False)


@app.command()
def pull(
    config: ConfigOption = None, tenant: TenantOption = "default", as_json: JsonOption = False
) -> None:
    """Read the shop's structure and products into the hub. Nothing is written to the shop."""
    with open_tenant(config, tenant) as opened:
        job = run_now(opened, start_pull(opened, command_line_actor()))
        print_job(opened, job.id, as_json)

    raise typer.Exit(1 if job.counts.get("refused") else 0)
