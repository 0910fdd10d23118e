"""A file of attribute sets. A row without a set's name adds a group to the set above it."""

from collections.abc import Iterable

from skuway.formats.options import ReadOptions
from skuway.formats.structure_files.rows import Cells, need_default_row
from skuway.formats.table import Table
from skuway.product.change import Action, Value
from skuway.product.message import Message
from skuway.product.structure import name_key
from skuway.product.structure_change import PRODUCT, AttributeSetChange, GroupChange
from skuway.product.values import refusal


def read_attribute_sets(table: Table, options: ReadOptions) -> Iterable[AttributeSetChange]:
    changes: dict[tuple[str, str], AttributeSetChange] = {}
    change = None
    for row in table.rows():
        cells = Cells(table, row)
        name, entity = cells.take("attribute_set_name"), cells.take("entity_type_code") or PRODUCT
        if name or change is None:
            new = AttributeSetChange(
                name=name, entity=entity, action=options.action, origin=cells.origin
            )
            change = changes.setdefault((entity, name_key(name)), new)

        with cells.reading_into(change):
            if options.action is Action.DELETE:
                need_default_row(change, [cells.take_store(options)])
            _read_row(change, cells)
    return changes.values()


def _read_row(change: AttributeSetChange, cells: Cells) -> None:
    if not change.name:
        raise refusal(
            "missing_name", "attribute_set_name", Message("The row names no attribute set.")
        )

    change.based_on = cells.take("based_on", cleared="") or change.based_on
    if (position := cells.take_number("sort_order")) is not None:
        change.position = position

    if group := cells.take("attribute_group_name"):
        settings: dict[str, Value] = {
            "attribute_group_code": cells.take("attribute_group_code") or None,
            "tab_group_code": cells.take("attribute_group_tab_group_code") or None,
            "sort_order": cells.take_number("attribute_group_sort_order"),
            "default_id": cells.take_number("default_id"),
        }
        settings = {column: value for column, value in settings.items() if value is not None}
        change.groups.append(GroupChange(group, settings))
