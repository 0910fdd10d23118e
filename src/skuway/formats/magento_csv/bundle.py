"""A bundle's options: a record for each selection, grouped by the option's name."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from skuway.formats.cells import split_list
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import (
    Aspect,
    RowReading,
    Rows,
    added,
    pairs,
    without_separators,
)
from skuway.formats.magento_csv.records import Record, records, skip_translation
from skuway.product.change import ADMIN, BundleOption, BundleSelection, ProductChange
from skuway.product.structure import Structure

VALUES, POSITIONS = columns.BUNDLE

_TYPES = {"dropdown": "select", "radiobutton": "radio", "multiselect": "multi"}


def read(cells: Mapping[str, str], row: RowReading) -> None:
    if VALUES in cells and not skip_translation(VALUES, row):
        row.change.bundle = added(row.change.bundle, cells[VALUES], _options(cells, row))


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    if not change.bundle:
        return
    rows[ADMIN][VALUES] = "|".join(
        pairs(
            name=option.title,
            type=option.type,
            required=option.required,
            sku=selection.sku,
            price=selection.price,
            default=selection.is_default,
            default_qty=selection.quantity,
            price_type="percent" if selection.price_is_percent else "fixed",
            can_change_qty=selection.can_change_quantity,
            selection_position=selection.position,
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
        kind = (record.text("type") or "select").lower()
        named = BundleOption(
            record.needed("name"), _TYPES.get(kind, kind), record.flag("required", default=True)
        )
        options.setdefault(named.title, named).selections.append(_selection(record))

    for entry in split_list(cells.get(POSITIONS, ""), row.spelling.separator):
        title, _, position = entry.rpartition("=")
        if title in options:
            options[title].position = row.spelling.whole_number(position)
        elif entry:
            row.warn("key_not_imported", POSITIONS, f'"{entry}" names no option of this bundle.')
    yield from options.values()


def _selection(record: Record) -> BundleSelection:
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
    )


ASPECT = Aspect(columns.BUNDLE, read)
