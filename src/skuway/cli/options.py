"""The options that commands share. This module loads no library but Typer."""

from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config", envvar="SKUWAY_CONFIG", help="The settings file, if not ./skuway.toml."
    ),
]
TenantOption = Annotated[
    str, typer.Option("--tenant", envvar="SKUWAY_TENANT", help="The tenant to work on.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
