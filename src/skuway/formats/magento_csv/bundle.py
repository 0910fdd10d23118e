"""A bundle's options: a record for each selection, grouped by the option's name."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from skuway.formats.cells import CLEAR, split_list
from skuway.formats.magento_csv import columns, scoped
from skuway.formats.magento_csv.context import (
    Aspect,
    RowReading,
    Rows,
    pairs,
    without_separators,
)
from skuway.formats.magento_csv.records import Record, records
from skuway.product.change import ADMIN, BundleOption, BundleSelection, ProductChange
from skuway.product.message import Message
from skuway.product.structure import Structure

VALUES, POSITIONS = columns.BUNDLE

_TYPES = {"dropdown": "select", "radiobutton": "radio", "multiselect": "multi"}


def read(cells: Mapping[str, str], row: RowReading) -> None:
    if cell := cells.get(VALUES):
        row.change.bundle = scoped.added(row.change.bundle, VALUES, cell, _options(cells, row), row)


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    if not change.bundle:
        return
    rows[ADMIN][VALUES] = "|".join(
        pairs(
            name=option.title,
            **scoped.title_pairs("name", option),
            type=option.type,
            required=option.required,
            sku=selection.sku,
            price=selection.price,
            default=selection.is_default,
            default_qty=selection.quantity,
            price_type="percent" if selection.price_is_percent else "fixed",
            can_change_qty=selection.can_change_quantity,
            selection_position=selection.position,
            **scoped.price_pairs(selection),
        )
        for option in change.bundle.put
        for selection in option.selections
    )
    rows[ADMIN][POSITIONS] = ",".join(
        f"{without_separators(option.title)}={option.position}"
        for option in change.bundle.put
        if option.position is not None
    )


def _options(cells: Mapping[str, str], row: RowReading) -> Iterator[BundleOption]:
    options: dict[str, BundleOption] = {}
    for record in records(VALUES, cells[VALUES], row):
        kind = (record.text("type") or ("" if row.store != ADMIN else "select")).lower()
        named = BundleOption(
            record.needed("name"), _TYPES.get(kind, kind), record.flag("required", default=True)
        )
        named.unsaid = record.unsaid(type="type", required="required")
        option = options.setdefault(named.title, named)
        option.titles |= scoped.titles_in(record, "name", row)
        if record.says("sku") or not (row.store != ADMIN or option.titles):
            option.selections.append(_selection(record, row))

    for entry in split_list(cells.get(POSITIONS, "").replace(CLEAR, ""), row.spelling.separator):
        title, _, position = entry.rpartition("=")
        if title in options:
            options[title].position = row.spelling.whole_number(position) if position else None
        elif entry:
            row.warn(
                "key_not_imported",
                POSITIONS,
                Message('"%(entry)s" names no option of this bundle.', entry=entry),
            )
    yield from options.values()


def _selection(record: Record, row: RowReading) -> BundleSelection:
    """The defaults are Magento's, odd as a price in percent is."""
    quantity = record.number("default_qty")
    return BundleSelection(
        sku=record.needed("sku"),
        quantity=Decimal(1) if quantity is None else quantity,
        is_default=record.flag("default", default=False),
        price=record.number("price") or Decimal(0),
        price_is_percent=record.is_percent("price_type", default=True),
        can_change_quantity=record.flag("can_change_qty", default=True),
        position=record.whole_number("selection_position"),
        prices=scoped.prices_in(record, row),
        unsaid=record.unsaid(
            quantity="default_qty",
            is_default="default",
            price="price",
            price_is_percent="price_type",
            can_change_quantity="can_change_qty",
        ),
    )


ASPECT = Aspect(columns.BUNDLE, read)
