"""`skuway restore`."""

from pathlib import Path
from typing import Annotated

import typer

from skuway.cli.opening import open_installation
from skuway.cli.options import ConfigOption
from skuway.cli.output import fail
from skuway.maintenance import copying
from skuway.product.problem import Refused

app = typer.Typer(add_completion=False)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `skuway backup` made.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete what the database holds now.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Fill Skuway's own database from a backup."""
    with open_installation(config) as installation:
        try:
            counts = copying.restore(installation, file, replace=replace)
        except Refused as refusal:
            if refusal.problem.code != "database_not_empty":
                raise
            fail(f"{refusal.problem} To delete that data, pass --replace.", 1)
    typer.echo(f"Restored {sum(counts.values()):,} rows from {file}.")
    typer.echo("The hub now catches up with the shop, and writes nothing older over it.")
