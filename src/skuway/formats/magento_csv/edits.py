"""What a person has edited in the rows of our own export.

An edited cell is read as in any file, except that a list replaces and an emptied cell clears.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from skuway.formats.cells import CLEAR, quoted, split_pairs
from skuway.formats.magento_csv import columns, edited_lists
from skuway.formats.magento_csv.context import RowReading, Spelling
from skuway.formats.magento_csv.details import unwritten
from skuway.formats.magento_csv.fingerprints import SOURCES, Fingerprint, pairs_in
from skuway.formats.magento_csv.plan import RowReader
from skuway.formats.table import Row, Table
from skuway.product.change import ADMIN, DEFAULT_SOURCE, Action, ProductChange, SourceItem
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused

_NAMES_THE_ROW = (columns.SKU, columns.STORE, columns.ITEM, columns.DETAILS, columns.EXPORT)
_NEVER_EMPTY = (columns.TYPE, columns.ATTRIBUTE_SET)
_IN_DOWNLOAD_CELLS = ("links_title", "samples_title", "links_purchased_separately")
_DEFAULT_SOURCE_COLUMNS = {"qty": ("quantity", "quantity"), "is_in_stock": ("status", "in_stock")}
"""For a stock column, its key in a source's record and its field in a source item."""


class _Exported(NamedTuple):
    row: Row
    store: str
    fingerprint: Fingerprint | None
    """None for a row that was added, or copied from another product or store view."""


class Edits:
    def __init__(self, table: Table, reader: RowReader, spelling: Spelling) -> None:
        self._table = table
        self._reader = reader
        self._spelling = spelling
        self._plan = reader.plan(tuple(table.columns))
        self._read_columns = [
            column
            for column in table.columns
            if column not in _NAMES_THE_ROW and column not in self._plan.unknown
        ]

    def mark(self, change: ProductChange, rows: Sequence[tuple[Row, str]]) -> None:
        """Give the change of a product's whole rows, each with its store view, its `edits`."""
        try:
            exported = [self._exported(change, row, store) for row, store in rows if not row.fault]
        except Refused as refused:
            change.problems.append(refused.problem)
            return
        if change.action is not Action.UPSERT or not any(one.fingerprint for one in exported):
            return

        faults = [replace(row.fault, sku=change.sku) for row, _ in rows if row.fault]
        change.edits = ProductChange(change.sku, origin=change.origin, problems=faults)
        for one in exported:
            self._read(one, change, change.edits)

    def _exported(self, change: ProductChange, row: Row, store: str) -> _Exported:
        cells = self._table.record(row)
        if not cells[columns.EXPORT].strip():
            return _Exported(row, store, None)

        origin = self._table.origin(row)
        try:
            fingerprint = Fingerprint(cells[columns.EXPORT], self._spelling)
        except ValueError:
            cause = Message(
                "The cell is not as Skuway wrote it, so the row's edits cannot be told."
            )
            remedy = Message("Export again, or empty the cell to import the whole row.")
            raise Refused(
                Problem("bad_export_cell", cause, remedy, columns.EXPORT, change.sku, origin)
            ) from None

        _follow_stock_columns(change, cells, fingerprint)
        if fingerprint.is_of(change.sku):
            named = cells.get(columns.STORE, fingerprint.store).strip() or ADMIN
            is_moved = named.lower() != fingerprint.store.lower()
            return _Exported(row, store, None if is_moved else fingerprint)

        if not fingerprint.is_edited(columns.SKU, cells[columns.SKU]):
            cause = Message(
                "A spreadsheet has made a number of the exported SKU, and changed its digits."
            )
            remedy = Message("Type the SKU again as text, or edit an XLSX export.")
            raise Refused(Problem("damaged_sku", cause, remedy, columns.SKU, change.sku, origin))
        # The row is a copy, and the URL key that came with it belongs to the original.
        if "url_key" in cells and not fingerprint.is_edited("url_key", cells["url_key"]):
            change.values.get(store, {}).pop("url_key", None)
        return _Exported(row, store, None)

    def _read(self, exported: _Exported, whole: ProductChange, edits: ProductChange) -> None:
        row, store, fingerprint = exported
        reading = RowReading(edits, self._spelling, self._table.origin(row), store, store != ADMIN)
        if fingerprint is None:
            self._reader.read(self._plan, row.cells, reading)
            return

        cells = self._table.record(row)
        edited = {
            column: cells[column] if cells[column].strip() else CLEAR
            for column in self._read_columns
            if fingerprint.is_edited(column, cells[column])
            and (cells[column].strip() or column not in _NEVER_EMPTY)
        }
        if not edited:
            return

        read = edited_lists.cells_to_read(edited, cells, store)
        if columns.ADDITIONAL in read:
            read[columns.ADDITIONAL] = self._edited_pairs(cells[columns.ADDITIONAL], fingerprint)
        self._reader.read(self._plan, [read.get(one, "") for one in self._table.columns], reading)

        edited_lists.settle(edited, whole, reading)
        edited_lists.restore(edits, unwritten(cells.get(columns.DETAILS, "")))
        if SOURCES in edited and store == ADMIN:
            _keep_unedited_sources(edits, cells[SOURCES], fingerprint)
        for code in _IN_DOWNLOAD_CELLS:
            values = edits.values.get(store, {})
            if code not in edited and values.get(code) == whole.values.get(store, {}).get(code):
                values.pop(code, None)

    def _edited_pairs(self, cell: str, fingerprint: Fingerprint) -> str:
        try:
            given = split_pairs(cell, self._spelling.separator)
        except Refused:
            return cell

        codes = dict.fromkeys((*given, *map(str.lower, self._spelling.structure.attributes)))
        return self._spelling.separator.join(
            f"{code}={quoted(given.get(code) or CLEAR)}"
            for code in codes
            if fingerprint.is_edited(f"{columns.ADDITIONAL}/{code}", given.get(code, ""))
        )


def _keep_unedited_sources(edits: ProductChange, cell: str, fingerprint: Fingerprint) -> None:
    """One source's new count must not bring back what another has sold."""
    if edits.sources is None:
        return

    pairs = pairs_in(SOURCES, cell)
    for item in edits.sources.put:
        for key, field in _DEFAULT_SOURCE_COLUMNS.values():
            name = f"{SOURCES}/{item.source}/{key}"
            if name in pairs and not fingerprint.is_edited(name, pairs[name]):
                setattr(item, field, None)

    # The default source stands in the stock columns, so the cell's silence does not remove it.
    is_listed = any(item.source == DEFAULT_SOURCE for item in edits.sources.put)
    was_listed = fingerprint.was_filled(f"{SOURCES}/{DEFAULT_SOURCE}/source_code")
    if fingerprint.was_filled("qty") and not is_listed and not was_listed:
        edits.sources.put.append(SourceItem(DEFAULT_SOURCE))


def _follow_stock_columns(
    whole: ProductChange, cells: dict[str, str], fingerprint: Fingerprint
) -> None:
    """Where the whole row applies, an edited `qty` comes before the default source's old one."""
    item = next(
        (
            one
            for one in (whole.sources.put if whole.sources else ())
            if one.source == DEFAULT_SOURCE
        ),
        None,
    )
    if item is None:
        return

    pairs = pairs_in(SOURCES, cells.get(SOURCES, ""))
    for column, (key, field) in _DEFAULT_SOURCE_COLUMNS.items():
        name = f"{SOURCES}/{DEFAULT_SOURCE}/{key}"
        is_edited = column in cells and fingerprint.is_edited(column, cells[column])
        if is_edited and not fingerprint.is_edited(name, pairs.get(name, "")):
            setattr(item, field, None)
