"""The records of an XML or JSON document as a table."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from skuway.formats.documents.document import ANY, Document
from skuway.formats.documents.flattening import KEY, Flattened, loose_name
from skuway.formats.documents.nodes import Node, Record
from skuway.formats.documents.writing import write_records
from skuway.formats.spool import Spool
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.rows import Row, Table, column_name
from skuway.formats.table.writing import write_csv_table
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.values import shown

_MOST_OPTIONAL_COLUMNS = 300


class RecordTable(Table):
    """The document is parsed once, into a spool. A row's number counts records."""

    def __init__(
        self, document: Document, pattern: str, wanted: Collection[str] | None, others: str = ""
    ) -> None:
        """Named values and those of ancestors can be many, so only the `wanted` are columns.

        `others` is a pattern for further elements that `is_product` is to see.
        """
        self.pattern = pattern
        self.ancestors: set[str] = set()
        """The names of the elements around the records, where they give columns."""
        self._document = document
        self._wanted = None if wanted is None else {_loose(header) for header in wanted}
        self._indexes: dict[str, int | None] = {}
        self._headers: dict[str, tuple[int, str]] = {}
        self._optional: set[str] = set()
        self._context: list[tuple[Node, dict[str, str]]] = []
        self._spool: Spool[dict[int, str]] = Spool()

        records = document.records(f"{pattern}|{others}" if others else pattern)
        for record in filter(self.is_product, document.read(records)):
            self._spool.append(self._cells(record))
        if not self._headers:
            cause = Message("The file holds no %(records)s with values.", records=shown(pattern))
            raise Unreadable(Problem("no_products", cause, origin=Origin(document.name)))

        super().__init__(document.name, Row(0, [header for _, header in self._headers.values()]))
        if left_out := records.without_records():
            cause = Message(
                "%(count)s of its %(element)s hold no %(records)s, and were not read.",
                count=left_out[1],
                element=shown(left_out[0]),
                records=shown(pattern),
            )
            self.warnings = [Problem("no_records", cause, origin=Origin(self.name), warning=True)]

    def is_product(self, record: Record) -> bool:
        return True

    def origin_of(self, number: int) -> Origin:
        return Origin(self.name, number or None, "item")

    def find(self, header: str) -> int | None:
        if (index := super().find(header)) is not None:
            return index
        alike = [at for at, column in enumerate(self.columns) if _loose(column) == _loose(header)]
        return alike[0] if len(alike) == 1 else None

    def is_optional(self, column: str) -> bool:
        return column in self._optional

    def write_copy(self, path: Path, rows: Iterable[tuple[Row, str]]) -> None:
        numbers = {row.number for row, _ in rows}
        records = enumerate(self._document.read(self._document.records(self.pattern)), 1)
        write_records(self._document, (one for number, one in records if number in numbers), path)

    def _write(self, path: Path, header: list[str], rows: Iterable[list[str]]) -> None:
        write_csv_table(path, header, rows)

    def _body(self) -> Iterator[Row]:
        for number, filled in enumerate(self._spool, 1):
            if filled:
                cells = [""] * len(self.columns)
                for index, cell in filled.items():
                    cells[index] = cell
                yield Row(number, cells)

    def _cells(self, record: Record) -> dict[int, str]:
        flattened = Flattened(record.node)
        own = flattened.cells
        if self.pattern.endswith(ANY):
            own = {KEY: record.node.name} | own

        cells: dict[int, str] = {}
        others = (flattened.named_cells, *self._context_of(record.ancestors))
        for group in (own, *others):
            for header, cell in group.items():
                if header in self._indexes:
                    index = self._indexes[header]
                else:
                    index = self._add_column(header, is_optional=group is not own)
                if cell and index is not None:
                    cells.setdefault(index, cell)
        return cells

    def _context_of(self, ancestors: tuple[Node, ...]) -> list[dict[str, str]]:
        """An ancestor's values stand under its name, as in `product/title` beside a variant."""
        context = self._context
        for depth, ancestor in enumerate(ancestors):
            if depth >= len(context) or context[depth][0] is not ancestor:
                flattened = Flattened(ancestor, f"{ancestor.name}/")
                cells = flattened.named_cells | flattened.cells
                wanted = {header: cell for header, cell in cells.items() if self._wants(header)}
                self.ancestors.update([ancestor.name] if wanted else [])
                context[depth:] = [(ancestor, wanted)]
        return [cells for _, cells in context[: len(ancestors)]]

    def _wants(self, header: str) -> bool:
        return self._wanted is None or _loose(header) in self._wanted

    def _add_column(self, header: str, *, is_optional: bool) -> int | None:
        column, index = column_name(header), None
        if column in self._headers:
            index = self._headers[column][0]
        elif not is_optional or (
            self._wants(header) and len(self._optional) < _MOST_OPTIONAL_COLUMNS
        ):
            index = len(self._headers)
            self._headers[column] = index, header
            self._optional.update([column] if is_optional else [])

        if len(self._headers) > limits.COLUMNS:
            cause = Message(
                "The records have more than %(columns)s different values.",
                columns=f"{limits.COLUMNS:,}",
            )
            remedy = Message("Check which element the supplier's mapping takes for a product.")
            origin = Origin(self._document.name)
            raise Unreadable(Problem("too_many_columns", cause, remedy, origin=origin))
        if index is not None or len(self._indexes) < limits.COLUMNS:
            self._indexes[header] = index
        return index


def open_records(
    document: Document, pattern: str | None, search: HeaderSearch, wanted: Collection[str] | None
) -> RecordTable:
    """Without a pattern, the records are the elements that pass the test of a header best."""

    def test(headers: list[str]) -> int:
        return search.test([*map(column_name, headers)]) or search.test([*map(_loose, headers)])

    pattern = pattern or document.find_records(test)
    if pattern is None:
        cause = Message("No products were found in the file.")
        remedy = Message("Each must have %(expected)s.", expected=search.expected)
        raise Unreadable(Problem("no_products", cause, remedy, origin=Origin(document.name)))
    return RecordTable(document, pattern, wanted)


def _loose(header: str) -> str:
    return loose_name(column_name(header))
