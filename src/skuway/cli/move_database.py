"""`skuway move-database`."""

from typing import Annotated

import typer

from skuway.cli.opening import open_installation
from skuway.cli.options import ConfigOption
from skuway.cli.output import fail
from skuway.maintenance.copying import move
from skuway.product.secrets import without_passwords

app = typer.Typer(add_completion=False)


@app.command()
def move_database(
    url: Annotated[str, typer.Argument(help="An empty database: postgresql://user@host/name.")],
    config: ConfigOption = None,
) -> None:
    """Copy the installation, unfinished jobs included, from SQLite to PostgreSQL."""
    if not url.startswith(("postgresql://", "postgres://")):
        fail("Give the new database as postgresql://user:password@host/name.")

    with open_installation(config) as installation:
        counts = move(installation, url)
    typer.echo(f"Copied {sum(counts.values()):,} rows. The old database is unchanged.")
    typer.echo(f'Before you start Skuway again, set database = "{without_passwords(url)}".')
