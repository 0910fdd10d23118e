"""`skuway doctor`."""

from functools import partial

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.opening import open_installation
from skuway.cli.options import ConfigOption, JsonOption
from skuway.cli.output import print_json
from skuway.maintenance.doctor import Check, check_tenant
from skuway.maintenance.doctor.check import attempt, remedied_by
from skuway.product.secrets import without_passwords
from skuway.runtime.jobs.presence import living_workers
from skuway.runtime.storage.installation import Installation

app = typer.Typer(add_completion=False)


@app.command()
def doctor(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Check each connection and right, and say how to fix it. Exits with 1 if any fails."""
    with open_installation(config) as installation:
        own = attempt("Skuway's database", partial(_check_database, installation))
        tenants = {
            name: check_tenant(tenant, rights=True) for name, tenant in installation.tenants.items()
        }

    healthy = own.ok and all(check.ok for checks in tenants.values() for check in checks)
    if as_json:
        print_json({"ok": healthy, "database": own, "tenants": tenants})
    else:
        _print(own)
        for name, checks in tenants.items():
            if len(tenants) > 1:
                typer.secho(f"\nTenant {name}", bold=True)
            for check in checks:
                _print(check)
    raise typer.Exit(0 if healthy else 1)


def _check_database(installation: Installation) -> str:
    remedy = "Check `database`. On PostgreSQL it must exist, and its user must own it."
    with remedied_by(remedy), installation.database.write():
        living = len(living_workers(installation))

    advice = "" if living else " Run `skuway serve`, `skuway worker` or `skuway heartbeat`."
    return f"{without_passwords(installation.database.url)}. Workers running: {living}.{advice}"


def _print(check: Check) -> None:
    mark = typer.style("ok  ", fg="green") if check.ok else typer.style("FAIL", fg="red")
    if check.warning:
        mark = typer.style("warn", fg="yellow")
    typer.echo(f"{mark}  {check.name:<18} {check.detail}")
    if check.remedy:
        typer.echo(f"{'':25}{check.remedy}")
