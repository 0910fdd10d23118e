"""The report that stands beside a file which had problems."""

from collections.abc import Iterable
from pathlib import Path

from skuway.formats.spreadsheet import write_rows
from skuway.product.problem import Problem

COLUMNS = ("position", "sku", "field", "cause", "remedy", "level", "code")


def write_report(path: Path, problems: Iterable[Problem]) -> None:
    write_rows(path, COLUMNS, map(_row, problems))


def _row(problem: Problem) -> tuple[object, ...]:
    position = problem.origin.row if problem.origin else None
    level = "warning" if problem.warning else "error"
    return position, problem.sku, problem.field, problem.cause, problem.remedy, level, problem.code
