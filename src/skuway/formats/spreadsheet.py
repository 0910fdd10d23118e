"""Keeps text from becoming a formula when a spreadsheet opens a CSV file."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would compute."""
    if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def as_written(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


def write_rows(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file that a person may open in a spreadsheet."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in cells]
            for cells in chain([header], rows)
        )
