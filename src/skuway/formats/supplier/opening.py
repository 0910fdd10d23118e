"""Opens a supplier's file as a table, whatever its kind and however it is packed."""

import posixpath
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from skuway.formats.archives import Unpacker, ZipArchive
from skuway.formats.documents.document import Document
from skuway.formats.kinds import Kind, kind_of
from skuway.formats.supplier.layout import Layout
from skuway.formats.supplier.presets.base import Preset
from skuway.formats.table import Table, open_table
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.record_table import open_records
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.structure import name_key
from skuway.product.values import shown

_NOT_THE_PRODUCTS = ("no_header", "no_products", "empty_file", "unknown_sheet", "unsupported_file")


class Opened(NamedTuple):
    table: Table
    archive: Unpacker | None = None
    """Must be kept while the table is read."""


def open_supplier_table(
    path: Path,
    name: str,
    layout: Layout,
    search: HeaderSearch | Preset,
    wanted: Collection[str] | None,
) -> Opened:
    """`wanted` are the headers that will be asked for. None is all."""
    opener = _Opener(layout, search, wanted)
    kind = kind_of(path, name, layout.encoding)
    if kind is Kind.GZIP:
        unpacker = Unpacker(path, name)
        return Opened(opener.open(unpacker.gunzip(), name, layout.sheets), unpacker)
    if kind is Kind.ZIP:
        archive = ZipArchive(path, name)
        return Opened(opener.open_member(archive, name), archive)
    return Opened(opener.open(path, name, layout.sheets))


class _Opener(NamedTuple):
    layout: Layout
    search: HeaderSearch | Preset
    wanted: Collection[str] | None

    def open(self, path: Path, name: str, sheets: list[str]) -> Table:
        layout, search = self.layout, self.search
        kind = kind_of(path, name, layout.encoding)
        if kind in (Kind.XML, Kind.JSON):
            document = Document(path, name, kind is Kind.XML, layout.encoding)
            if isinstance(search, Preset):
                return search.open_document(document, layout.records, self.wanted)
            return open_records(document, layout.records, search, self.wanted)

        search = search.header if isinstance(search, Preset) else search
        return open_table(
            path,
            name=name,
            encoding=layout.encoding,
            is_header=search.test,
            expected=search.expected,
            header_row=layout.header_row,
            sheets=sheets,
        )

    def open_member(self, archive: ZipArchive, name: str) -> Table:
        """Read the one file that holds products. A read-me may lie beside it."""
        members, sheets = archive.tables(), self.layout.sheets
        chosen = set(map(name_key, sheets))
        if named := [
            one for one in members if name_key(posixpath.basename(one.filename)) in chosen
        ]:
            members = named
            sheets = [
                one for one in sheets if not name_key(named[0].filename).endswith(name_key(one))
            ]
        # Any text has a line that passes for a header.
        members = [one for one in members if not one.filename.lower().endswith(".txt")] or members

        tables, failures = {}, []
        for member in members:
            try:
                tables[member.filename] = self.open(archive.unpack(member), name, sheets)
            except Unreadable as error:
                if error.problem.code not in _NOT_THE_PRODUCTS:
                    raise
                failures.append(replace(error.problem, field=member.filename))
        if not tables:
            raise Unreadable(failures[0])
        if len(tables) > 1:
            names = ", ".join(map(shown, tables))
            cause = Message("The archive holds several tables: %(names)s.", names=names)
            remedy = Message("Name one as the supplier's sheet.")
            raise Unreadable(Problem("several_tables", cause, remedy, origin=Origin(name)))
        return tables.popitem()[1]
