"""`skuway cache`."""

import typer

from skuway.cli.opening import open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import print_json, printable
from skuway.runtime.storage.stale_caches import find_stale, mark_cleaned

app = typer.Typer(add_completion=False, no_args_is_help=True)

NOTHING = "No cache waits to be cleaned."


@app.callback()
def cache() -> None:
    """Magento's caches that someone must clean before shoppers see a change."""


@app.command()
def show(
    config: ConfigOption = None, tenant: TenantOption = "default", as_json: JsonOption = False
) -> None:
    """Name the command to run on the shop's server. Exits with 1 if there is one."""
    with open_tenant(config, tenant) as opened:
        stale = find_stale(opened)

    if as_json:
        print_json(stale)
    elif stale is None:
        typer.echo(NOTHING)
    else:
        if stale.error:
            typer.echo(printable(stale.error))
        typer.echo(f"Shoppers see some changes only after you run: {stale.command}")
        typer.echo(f"Then run: skuway cache done --up-to {stale.up_to}")
    raise typer.Exit(1 if stale else 0)


@app.command()
def done(
    up_to: int | None = typer.Option(
        None, min=0, max=2**63 - 1, help="As `show` gave it, so that no later change is marked."
    ),
    config: ConfigOption = None,
    tenant: TenantOption = "default",
) -> None:
    """Record that you have run that command."""
    with open_tenant(config, tenant) as opened:
        if stale := find_stale(opened):
            mark_cleaned(opened, stale.up_to if up_to is None else up_to)
        later = find_stale(opened)
    typer.echo(f"Later changes still need: {later.command}" if later else NOTHING)
