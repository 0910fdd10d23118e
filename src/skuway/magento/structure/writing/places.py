"""The order of sibling categories, or of an attribute's options."""

from skuway.magento.schema import TABLES
from skuway.magento.structure.writing.editor import Cells, Editor


def placed(ids: list[int], moved: int, place: int) -> list[int]:
    """Return `ids` with `moved` at a place that counts from 1. Past the end, it comes last."""
    others = [id_ for id_ in ids if id_ != moved]
    return [*others[: place - 1], moved, *others[place - 1 :]]


def positions(editor: Editor, table: str, column: str, of: Cells) -> dict[int, int]:
    """Return the rows' positions by id, in their order. `of` names their parent's column."""
    [(parent_column, parent_id)] = of.items()
    return dict(
        editor.connection.rows(
            f"SELECT {TABLES[table].key[0]}, {column} FROM {{{table}}}"
            f" WHERE {parent_column} = ? ORDER BY 2, 1",
            parent_id,
        )
    )


def renumber(editor: Editor, table: str, column: str, of: Cells, ids: list[int]) -> None:
    """Number the rows from 1, unless they are in this order already."""
    held = positions(editor, table, column, of)
    if list(held) == ids:
        return
    for position, id_ in enumerate(ids, 1):
        if held[id_] != position:
            editor.put(table, {TABLES[table].key[0]: id_}, {column: position})
