"""`updated_<input>.csv`: the shop side's answer for each line of a JSONL file."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from skuway.formats.table import Row, Table, column_name, open_table
from skuway.product.message import Message, with_template
from skuway.product.problem import Origin, Problem

PATTERN = "updated_*.csv"
COLUMNS = (
    *("sku", "magento_id", "feedId", "availability", "shipping_amount", "type_id"),
    *("version", "result", "error", "page_url", "image_url", "error_template"),
)
_AS_MATCHED = {name: column_name(name) for name in COLUMNS}


class Verdict(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    DELETED = "deleted"
    REFUSED = "refused"
    SUPERSEDED = "superseded"
    """The shop already has a later version, which holds all that this one did."""


_VERDICTS = frozenset(Verdict)


class Answer(Struct):
    """A row. Its fields are in the order of COLUMNS."""

    sku: str
    magento_id: int | None = None
    feed_id: str = ""
    availability: str = ""
    shipping_amount: str = ""
    type_id: str = ""
    version: int | None = None
    result: Verdict = Verdict.UPDATED
    error: str = ""
    """Why it was refused, or the warnings of one that was written."""
    page_url: str = ""
    image_url: str = ""
    error_template: str = ""
    """The error as a template and its values, in JSON, by which the hub translates it."""


class FeedbackRow(Struct):
    cells: list[str]
    """As they came, one for each header."""
    answer: Answer | Problem


def feedback_name(input_name: str) -> str:
    return f"updated_{Path(input_name).stem}.csv"


def input_name(feedback_name: str) -> str:
    """Another receiver may have left the input's extension in the name."""
    stem = Path(feedback_name).stem[len("updated_") :]
    return f"{stem.removesuffix('.jsonl')}.jsonl"


class Feedback:
    """A feedback file, which has been read through once. Raises Unreadable."""

    def __init__(self, path: Path, name: str) -> None:
        self._table: Table = open_table(path, name=name)
        self._table.refuse_repeated(_AS_MATCHED.values())
        self.headers = self._table.headers
        self.count = sum(1 for _ in self._table.scan())

    def rows(self) -> Iterator[FeedbackRow]:
        width = len(self.headers)
        for row in self._table.rows():
            cells = (row.cells + [""] * width)[:width]
            yield FeedbackRow(cells, row.fault or self._answer(row))

    def _answer(self, row: Row) -> Answer | Problem:
        record = self._table.record(row)
        cell = {name: record.get(column, "").strip() for name, column in _AS_MATCHED.items()}
        origin = self._table.origin(row)

        if not cell["sku"]:
            return Problem("missing_sku", Message("The SKU is empty."), field="sku", origin=origin)
        if "\0" in "".join(row.cells):
            return Problem("bad_feedback", Message("The row holds a NUL character."), origin=origin)
        for name in ("magento_id", "version"):
            cell[name] = cell[name].removesuffix(".0")
            if cell[name] and not _is_whole_number(cell[name]):
                return _unreadable_cell(cell, name, Message("a whole number"), origin)

        magento_id = int(cell["magento_id"] or 0) or None
        result = cell["result"].lower()
        if not result:
            # A receiver without our columns tells of a failure only by giving no id.
            result = Verdict.UPDATED if magento_id else Verdict.REFUSED
        if result not in _VERDICTS:
            return _unreadable_cell(
                cell, "result", Message("one of %(verdict)s", verdict=", ".join(Verdict)), origin
            )

        return Answer(
            cell["sku"],
            magento_id,
            cell["feedId"],
            cell["availability"],
            cell["shipping_amount"],
            cell["type_id"],
            int(cell["version"]) if cell["version"] else None,
            Verdict(result),
            with_template(cell["error"], cell["error_template"]),
            cell["page_url"],
            cell["image_url"],
        )


def _is_whole_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= 10 and int(text) < 2**31


def _unreadable_cell(cell: dict[str, str], name: str, expected: str, origin: Origin) -> Problem:
    cause = Message('"%(cell)s" is not %(expected)s.', cell=cell[name][:80], expected=expected)
    return Problem("bad_feedback", cause, field=name, sku=cell["sku"], origin=origin)
