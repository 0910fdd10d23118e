"""`skuway backup`."""

from pathlib import Path
from typing import Annotated

import typer

from skuway.cli.opening import open_installation
from skuway.cli.options import ConfigOption
from skuway.maintenance.copying import back_up
from skuway.product.limits import MEGABYTE

app = typer.Typer(add_completion=False)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to create.")], config: ConfigOption = None
) -> None:
    """Save Skuway's own database, with every tenant and stored file. Workers may keep running."""
    with open_installation(config) as installation:
        back_up(installation.database, file)
    typer.echo(f"Saved {file} ({file.stat().st_size / MEGABYTE:,.1f} MB).")
