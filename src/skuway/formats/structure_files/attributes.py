"""A file of attributes. A store view's row lists its options in the default row's order."""

from collections.abc import Iterable, Sized

from skuway.formats.cells import CLEAR, split_list, split_pairs, split_records
from skuway.formats.options import ReadOptions
from skuway.formats.structure_files.rows import Cells, need_default_row
from skuway.formats.table import Table
from skuway.product.change import ADMIN
from skuway.product.message import Message
from skuway.product.structure_change import (
    PRODUCT,
    AttributeChange,
    OptionChange,
    Placement,
    Swatch,
)
from skuway.product.values import refusal, whole_number

_LABELS, _SWATCHES = "attribute_option_values", "attribute_option_swatch"
_POSITIONS = "attribute_option_sort_order"


def read_attributes(table: Table, options: ReadOptions) -> Iterable[AttributeChange]:
    rows = [Cells(table, row) for row in table.rows()]
    by_store = [(cells.take_store(options), cells) for cells in rows]

    changes: dict[tuple[str, str], AttributeChange] = {}
    entities: dict[str, str] = {}
    for store, cells in sorted(by_store, key=lambda row: row[0] != ADMIN):
        code = cells.take("attribute_code")
        entity = cells.take("entity_type_code") or entities.get(code.lower(), PRODUCT)
        entities[code.lower()] = entity

        new = AttributeChange(name=code, entity=entity, action=options.action, origin=cells.origin)
        change = changes.setdefault((entity, code.lower()), new) if code else new
        if change is new:
            need_default_row(change, [store])
        if not code:
            changes[entity, str(cells.origin)] = new

        with cells.reading_into(change):
            if not code:
                raise refusal(
                    "missing_name", "attribute_code", Message("The row names no attribute.")
                )
            if store == ADMIN:
                _read_default_row(change, cells, options.list_separator)
            else:
                _read_store_row(change, cells, store, options.list_separator)
    return changes.values()


def _read_default_row(change: AttributeChange, cells: Cells, separator: str) -> None:
    labels = _list(cells, _LABELS, separator)
    if not all(labels) or CLEAR in labels:
        raise refusal("empty_option", _LABELS, Message("One of the options has no label."))
    added = [OptionChange({ADMIN: label}) for label in labels]
    change.options += added

    _read_swatches(added, cells, ADMIN, separator)
    if positions := _list(cells, _POSITIONS, separator, separator.join("0" * len(added))):
        _check_count(_POSITIONS, positions, added, "options")
        for option, position in zip(added, positions, strict=True):
            option.position = whole_number(_POSITIONS, position) if position else None

    change.placements += _placements(cells, separator)
    change.additional_data |= split_pairs(cells.take("additional_data"), separator)
    # Pacemaker's own files spell it without its last letter.
    if weight := cells.take("search_weight", CLEAR) or cells.take("search_weigh", CLEAR):
        # A weight is at most 10, so a comma in it is never one between thousands.
        change.settings["search_weight"] = None if weight == CLEAR else weight.replace(",", ".")
    change.settings.update(cells.take_rest())


def _read_store_row(change: AttributeChange, cells: Cells, store: str, separator: str) -> None:
    if label := cells.take("frontend_label", CLEAR):
        change.store_labels[store] = None if label == CLEAR else label

    all_cleared = separator.join([CLEAR] * len(change.options))
    if labels := _list(cells, _LABELS, separator, all_cleared):
        _check_count(_LABELS, labels, change.options, Message("options on the default row"))
        for option, label in zip(change.options, labels, strict=True):
            if label:
                option.labels[store] = "" if label == CLEAR else label
    _read_swatches(change.options, cells, store, separator)

    # Such rows often repeat the default row's type.
    for column, value in change.settings.items():
        if cells.take(column, cleared="") not in ("", value):
            cause = Message("A store view cannot have its own value for this.")
            raise refusal("not_by_store", column, cause, Message("Leave the cell empty."))


def _read_swatches(options: list[OptionChange], cells: Cells, store: str, separator: str) -> None:
    if records := split_records(cells.take(_SWATCHES), separator):
        _check_count(_SWATCHES, records, options, "options")
        for option, record in zip(options, records, strict=True):
            if record.get("type") not in ("0", "1", "2", "3"):
                remedy = Message(
                    "Write type=0 for text, 1 for a colour, 2 for an image or 3 for none."
                )
                raise refusal(
                    "bad_swatch", _SWATCHES, Message("A swatch has no known type."), remedy
                )
            option.swatches[store] = Swatch(int(record["type"]), record.get("value") or None)


def _placements(cells: Cells, separator: str) -> list[Placement]:
    sets = _list(cells, "attribute_set_name", separator)
    if not sets:
        return []

    groups = _list(cells, "attribute_group_name", separator) or [""]
    groups = groups * len(sets) if len(groups) == 1 else groups
    _check_count("attribute_group_name", groups, sets, "sets")

    position = cells.take_number("sort_order")
    pairs = zip(sets, groups, strict=True)
    return [Placement(name, group or None, position) for name, group in pairs]


def _list(cells: Cells, column: str, separator: str, cleared: str | None = None) -> list[str]:
    cell = cells.take(column, cleared)
    return split_list(cell, separator) if cell else []


def _check_count(column: str, entries: Sized, others: Sized, what: str) -> None:
    if len(entries) != len(others):
        cause = Message(
            "The cell has %(count)s entries for %(other)s %(what)s.",
            count=len(entries),
            other=len(others),
            what=what,
        )
        remedy = Message("Give one for each, and put quotes around one that holds a comma.")
        raise refusal("uneven_lists", column, cause, remedy)
