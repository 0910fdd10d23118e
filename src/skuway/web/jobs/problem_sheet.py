"""A job's problems as a CSV file that a spreadsheet opens without computing anything."""

import csv
import io
from collections.abc import Iterable, Iterator

from skuway.formats.spreadsheet import as_text
from skuway.product.problem import Problem
from skuway.web.translation import translate_sentence

COLUMNS = ["file", "row", "sku", "field", "severity", "code", "cause", "remedy"]
CHUNK_CHARACTERS = 64 * 1024


def problem_sheet(problems: Iterable[Problem], language: str) -> Iterator[bytes]:
    text = io.StringIO()
    # Excel reads a file as UTF-8 only after this mark.
    text.write("\N{BYTE ORDER MARK}")
    sheet = csv.writer(text)
    sheet.writerow(COLUMNS)

    for problem in problems:
        sheet.writerow(as_text(cell) for cell in cells_of(problem, language))
        if text.tell() > CHUNK_CHARACTERS:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()


def cells_of(problem: Problem, language: str) -> list[str]:
    origin = problem.origin
    return [
        origin.file if origin else "",
        str(origin.row or "") if origin else "",
        problem.sku or "",
        problem.field or "",
        "warning" if problem.warning else "error",
        problem.code,
        translate_sentence(problem.cause, language),
        translate_sentence(problem.remedy, language),
    ]
