"""Whole products as a file: Magento's CSV, the same columns as XLSX, or JSONL."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

from msgspec.structs import astuple, replace

from skuway.formats.jsonl import Publication, write_line
from skuway.formats.magento_csv.chain import Chain, site_converters
from skuway.formats.magento_csv.columns import (
    ATTRIBUTE_SET,
    CATEGORIES,
    COLUMN_OF,
    EXPORT,
    NOT_ATTRIBUTES,
    SKU,
    SOURCES,
    STOCK_COLUMN_OF,
    STORE,
    TYPE,
    WEBSITES,
)
from skuway.formats.magento_csv.fingerprints import fingerprint
from skuway.formats.magento_csv.writer import Sheet
from skuway.formats.naming import Naming
from skuway.formats.table.writing import write_csv_table, write_xlsx_table
from skuway.product.change import ADMIN, DEFAULT_SOURCE, Image, Members, ProductChange, SourceItem
from skuway.product.compounds import as_addition
from skuway.product.fields import only, split_field
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.values import refusal

_COLUMN_OF_LIST = {
    "product.categories": CATEGORIES[0],
    "product.websites": WEBSITES[0],
    "product.sources": SOURCES[0],
}


class ExportFormat(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    JSONL = "jsonl"


def write_export(
    products: Iterable[ProductChange],
    structure: Structure,
    kind: ExportFormat,
    path: Path,
    fields: Sequence[str] | None = None,
) -> int:
    """Write the products, with names in place of ids, and return how many there were.

    With `fields`, as `skuway.product.fields` names them, a table holds only those. Each has its
    column, and each of their store views its row, even where nothing is in them yet.
    """
    products = map(_without_unset_quantity, products)
    if kind is ExportFormat.JSONL:
        if fields is not None:
            cause = Message("A JSONL line is always a whole product.")
            raise refusal("bad_format", None, cause, Message("Export columns as CSV or XLSX."))
        naming = Naming(structure)
        with path.open("wb") as file:
            lines = (write_line(Publication(naming.named(product))) for product in products)
            return sum(1 for line in lines if file.write(line))

    chain, sheet = Chain(structure, site_converters()), Sheet()
    for product in products:
        product = _adding_only(product)
        rows = chain.rows(product) if fields is None else _chosen_rows(chain, product, fields)
        sheet.add([row | {EXPORT: fingerprint(row)} for row in rows])
    sheet.filled.update(filter(None, map(_column_of, fields or ())))
    header = sheet.header()
    if kind is ExportFormat.XLSX:
        write_xlsx_table(path, header, sheet.cells(header))
    else:
        # Excel needs the byte order mark to read UTF-8, and Magento passes over it.
        write_csv_table(path, header, sheet.cells(header), encoding="utf-8-sig")
    return sheet.product_count


def _chosen_rows(
    chain: Chain, product: ProductChange, fields: Sequence[str]
) -> list[dict[str, str]]:
    default, *views = chain.rows(
        only(product, {*fields, "product.type_id", "product.attribute_set"})
    )
    identity = {column: default[column] for column in (SKU, ATTRIBUTE_SET, TYPE)}
    stores = (store for _, store in map(split_field, fields) if store != ADMIN)
    blank = {store: identity | {STORE: store} for store in stores}
    return [default, *(blank | {row[STORE]: row for row in views}).values()]


def _column_of(field: str) -> str | None:
    code = split_field(field)[0]
    if code.startswith("stock."):
        return STOCK_COLUMN_OF[code.removeprefix("stock.")]
    if code.startswith("product."):
        return _COLUMN_OF_LIST[code]
    return None if code in NOT_ATTRIBUTES else COLUMN_OF.get(code, code)


def _without_unset_quantity(product: ProductChange) -> ProductChange:
    """A product that never had a quantity reads as 0, and importing 0 would add a source item."""
    sources = product.sources
    if sources and sources.exact and product.stock.get("qty") == 0 and not _default_source(product):
        return replace(
            product, stock={key: one for key, one in product.stock.items() if key != "qty"}
        )
    return product


def _default_source(product: ProductChange) -> SourceItem | None:
    items = product.sources.put if product.sources else ()
    return next((item for item in items if item.source == DEFAULT_SOURCE), None)


def _adding_only(product: ProductChange) -> ProductChange:
    """As with Magento's own export, importing the file adds to a list and takes nothing out."""
    lists: dict[str, Any] = {
        name: Members(list(map(as_addition, members.put))) if members.put else None
        for name in ProductChange.__struct_fields__
        if isinstance(members := getattr(product, name), Members)
    }
    plain = replace(product, **lists)
    plain.links = {kind: Members(one.put) for kind, one in product.links.items() if one.put}
    if plain.sources:
        # The quantity stands in one cell only, so that it can be edited.
        said = (DEFAULT_SOURCE, plain.stock.get("qty"), plain.stock.get("is_in_stock"))
        others = [item for item in plain.sources.put if astuple(item) != said]
        plain.sources = Members(others) if others else None
    if plain.images:
        hidden = {one.source for one in plain.images.put if one.hidden and one.store == ADMIN}
        plain.images.put = [_without_defaults(one, hidden) for one in plain.images.put]
    return plain


def _without_defaults(image: Image, hidden_by_default: set[str]) -> Image:
    is_hidden = image.hidden if image.source in hidden_by_default else image.hidden or None
    return replace(image, roles=image.roles or None, hidden=is_hidden)
