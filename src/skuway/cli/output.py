"""How commands print. Users' text is never read as Rich markup."""

from collections.abc import Iterable, Sequence
from typing import NoReturn

import typer

from skuway.product.encoding import to_json


def print_json(record: object) -> None:
    typer.echo(to_json(record).decode())


def printable(text: object) -> str:
    """Neutralise control characters and line breaks, which text from a file may hold."""
    return "".join(one if one.isprintable() else " " for one in str(text))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*("" if cell is None else printable(cell) for cell in row))

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        # A row stays on one line for grep.
        console.width = 10_000
    with console.capture() as capture:
        console.print(table)
    typer.echo("\n".join(line.rstrip() for line in capture.get().splitlines()))


def fail(message: object, exit_code: int = 2) -> NoReturn:
    typer.secho(str(message), err=True, fg="red")
    raise typer.Exit(exit_code)
