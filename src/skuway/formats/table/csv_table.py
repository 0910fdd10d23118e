"""A CSV file as a table."""

import csv
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path

from msgspec import Struct

from skuway.formats.files import codec, wrong_encoding
from skuway.formats.spreadsheet import as_written
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.rows import Row, Table
from skuway.formats.table.writing import write_csv_table
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

SEPARATORS = ",;\t|"

csv.field_size_limit(limits.CELL_CHARACTERS)


class CsvFile(Struct, frozen=True):
    path: Path
    name: str
    encoding: str


class CsvTable(Table):
    def __init__(self, file: CsvFile, separator: str, header: Row) -> None:
        super().__init__(file.name, header)
        self.separator: str = separator
        self._file = file

    def _body(self) -> Iterator[Row]:
        last = None
        last_count = 0
        for row in _read(self._file, self.separator, strict_after=self.header_row):
            text = "\0".join(row.cells)
            if row.number <= self.header_row or not text.strip("\0 \t\xa0\x1a"):
                continue
            if text.startswith("'") or "\0'" in text:
                row.cells = list(map(as_written, row.cells))
            last, last_count = row, len(row.cells)
            yield row

        if last and any(self.columns[last_count:]) and not _ends_with_line_break(self._file):
            raise _cut_short(self.origin(last), Message("in the middle of this row"))

    def _write(self, path: Path, header: list[str], rows: Iterable[list[str]]) -> None:
        encoding = codec(self._file.encoding, self.name)
        write_csv_table(path, header, rows, self.separator, encoding)


def open_csv(path: Path, name: str, encoding: str, search: HeaderSearch) -> Table:
    """Try each separator: the right one gives the best header."""
    file = CsvFile(path, name, encoding)
    with closing(_lines(file)) as lines:
        first_line = next((line for line in lines if line.strip()), "")
    if "\0" in first_line:
        raise wrong_encoding(name, encoding)

    headers = {}
    for separator in SEPARATORS:
        with closing(_read(file, separator)) as rows:
            if header := search.find(search.first_rows(_until_malformed(rows))):
                headers[separator] = header
    if not headers:
        raise search.failure(name, first_line)

    if search.row == 0 and any(len(headers[one].row.cells) > 1 for one in headers if one != ","):
        # Without names to judge by, a comma beside another separator is part of a value.
        headers.pop(",", None)
    separator = max(headers, key=lambda separator: headers[separator].score)
    return CsvTable(file, separator, headers[separator].row)


def _until_malformed(rows: Iterator[Row]) -> Iterator[Row]:
    with suppress(_Malformed):
        yield from rows


class _Malformed(Unreadable):
    """The text does not split into cells with this separator."""


def _read(
    file: CsvFile, separator: str, strict_after: int | None = None
) -> Generator[Row, None, None]:
    """Yield every row. Quotes must be in order after row `strict_after`; a title's need not."""
    number = 0
    with closing(_lines(file)) as lines:
        split = partial(csv.reader, lines, delimiter=separator, skipinitialspace=True)
        reader = split(strict=strict_after == 0)
        try:
            for number in count(1):
                if (cells := next(reader, None)) is None:
                    return
                yield Row(number, cells)
                if number == strict_after:
                    reader = split(strict=True)
        except csv.Error as error:
            raise _malformed(str(error), Origin(file.name, number)) from error


def _lines(file: CsvFile) -> Generator[str, None, None]:
    try:
        with file.path.open(encoding=codec(file.encoding, file.name), newline="") as text:
            while line := text.readline(limits.ROW_CHARACTERS + 1):
                if len(line) > limits.ROW_CHARACTERS:
                    cause = Message(
                        "A row is longer than %(row_characters)s characters.",
                        row_characters=f"{limits.ROW_CHARACTERS:,}",
                    )
                    raise Unreadable(Problem("row_too_long", cause, origin=Origin(file.name)))
                yield line
    except UnicodeError as error:
        if getattr(error, "reason", "") == "unexpected end of data":
            raise _cut_short(Origin(file.name), Message("in the middle of a character")) from error
        raise wrong_encoding(file.name, file.encoding) from error


def _ends_with_line_break(file: CsvFile) -> bool:
    last = ""
    for last in _lines(file):  # noqa: B007
        pass
    return last.endswith(("\n", "\r"))


def _malformed(error: str, origin: Origin) -> Unreadable:
    if "unexpected end" in error:
        return _cut_short(origin, Message("inside a quoted cell that starts in this row"))
    if "field limit" in error:
        cause = Message(
            "A cell is longer than %(cell_characters)s characters.",
            cell_characters=f"{limits.CELL_CHARACTERS:,}",
        )
        return _Malformed(
            Problem("cell_too_long", cause, Message("Look for a lone quote."), origin=origin)
        )
    return _Malformed(
        Problem(
            "bad_quotes",
            Message("A quoted cell goes on after its closing quote."),
            Message('Write a quote inside a cell twice, as in "30"" wide".'),
            origin=origin,
        )
    )


def _cut_short(origin: Origin, where: str) -> Unreadable:
    cause = Message("The file is cut short: it ends %(where)s.", where=where)
    return Unreadable(
        Problem("cut_short", cause, Message("Send the whole file again."), origin=origin)
    )
