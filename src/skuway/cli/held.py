"""`skuway held`."""

import typer

from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.waiting_values import (
    AllOption,
    IdsOption,
    LimitOption,
    SkusArgument,
    SourceOption,
    decide_values,
    print_values,
)
from skuway.hub.editing.decisions import Chosen

app = typer.Typer(
    add_completion=False, no_args_is_help=True, help="Decide on the prices that a guard holds."
)


@app.command("list")
def list_command(
    skus: SkusArgument = None,
    source: SourceOption = None,
    limit: LimitOption = 200,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """List the held prices."""
    chosen = Chosen(is_held=True, skus=skus or None, source=source)
    print_values(chosen, limit, config, tenant, as_json)


@app.command()
def approve(
    skus: SkusArgument = None,
    ids: IdsOption = None,
    source: SourceOption = None,
    everything: AllOption = False,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Write held prices. Exits with 1 if one is refused, or none is found."""
    chosen = Chosen(is_held=True, ids=ids or None, skus=skus or None, source=source)
    decide_values(chosen, everything, config, tenant, as_json, write=True)


@app.command()
def reject(
    skus: SkusArgument = None,
    ids: IdsOption = None,
    source: SourceOption = None,
    everything: AllOption = False,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Drop held prices. The products keep their present ones."""
    chosen = Chosen(is_held=True, ids=ids or None, skus=skus or None, source=source)
    decide_values(chosen, everything, config, tenant, as_json, write=False)
