"""A configurable product's variants, and the attributes by which they differ."""

from collections.abc import Mapping

from skuway.formats.cells import CLEAR, split_pairs
from skuway.formats.magento_csv import columns, scoped
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, pairs
from skuway.formats.magento_csv.records import records
from skuway.product.change import ADMIN, Axis, Members, ProductChange, Variant
from skuway.product.structure import Structure

VARIATIONS, LABELS, POSITIONS = columns.CONFIGURABLE

_NOT_AXES = ("default", "price", "image")
"""Old exports list these beside a variant's options."""


def read(cells: Mapping[str, str], row: RowReading) -> None:
    change, spelling = row.change, row.spelling
    axes = {axis.attribute: axis for axis in change.axes.put} if change.axes else {}

    if cells.get(VARIATIONS) == CLEAR:
        change.variants = Members(exact=True)
    elif VARIATIONS in cells:
        change.variants = change.variants or Members()
        _read_variants(cells[VARIATIONS], change.variants, row)
        for variant in change.variants.put:
            for code in variant.options:
                axes.setdefault(code, Axis(code))

    if cells.get(LABELS) == CLEAR and row.store != ADMIN:
        scoped.clear_view(list(axes.values()), LABELS, row)
    for code, label in _pairs(cells.get(LABELS, ""), row).items():
        axis = axes.setdefault(code, Axis(code))
        if row.store != ADMIN:
            axis.titles[row.store] = label
        else:
            axis.label = label
    for code, position in _pairs(cells.get(POSITIONS, ""), row).items():
        if position and row.store == ADMIN:
            axes.setdefault(code, Axis(code)).position = spelling.whole_number(position)

    if axes:
        change.axes = Members(put=list(axes.values()))


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    row = rows[ADMIN]
    if change.variants:
        linked = [one for one in change.variants.put if isinstance(one.product, str)]
        unlinked = [one for one in change.variants.remove if isinstance(one.product, str)]
        row[VARIATIONS] = "|".join(
            [pairs(**{"sku": one.product, **one.options}) for one in linked]
            + [pairs(**{"sku": one.product, **one.options, "display": 0}) for one in unlinked]
        )
    if change.axes:
        row[LABELS] = pairs(**{str(axis.attribute): axis.label for axis in change.axes.put})
        row[POSITIONS] = pairs(**{str(axis.attribute): axis.position for axis in change.axes.put})
        for store, _ in scoped.views_with_own(change.axes.put, structure):
            labels = {str(axis.attribute): axis.titles.get(store) for axis in change.axes.put}
            scoped.row_of(store, rows)[LABELS] = pairs(**labels)


def _pairs(cell: str, row: RowReading) -> dict[str, str | None]:
    given = {} if cell == CLEAR else split_pairs(cell, row.spelling.separator)
    return {code: None if text in ("", CLEAR) else text for code, text in given.items()}


def _read_variants(cell: str, variants: Members[Variant], row: RowReading) -> None:
    for record in records(VARIATIONS, cell, row):
        variant = Variant(record.needed("sku"))
        is_linked = record.flag("display", default=True)
        for code in [code for code in record.pairs if code not in _NOT_AXES]:
            variant.options[code] = record.needed(code)
        (variants.put if is_linked else variants.remove).append(variant)


ASPECT = Aspect(columns.CONFIGURABLE, read)
