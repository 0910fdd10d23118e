"""An attribute's options, with their labels and swatches."""

import json

from msgspec.structs import replace

from skuway.magento.structure.writing.editor import Editor
from skuway.product.change import ADMIN
from skuway.product.message import Message
from skuway.product.structure import name_key
from skuway.product.structure_change import OptionChange, Swatch

_OPTIONS, _LABELS = "eav_attribute_option", "eav_attribute_option_value"
_SWATCHES = "eav_attribute_option_swatch"
_TEXT_SWATCH = 0


def option_ids(editor: Editor, attribute_id: int) -> dict[str, int]:
    """By default label, case-folded. Of two options with one label, the first shown is meant."""
    return {name_key(label): id_ for id_, label in _options(editor, attribute_id)[::-1]}


def write_options(
    editor: Editor, attribute_id: int, options: list[OptionChange], *, exact: bool = False
) -> set[int]:
    """Return the options' ids. With `exact`, they lose the labels and swatches not named."""
    ids = option_ids(editor, attribute_id)
    last = editor.next_position(_OPTIONS, "sort_order", {"attribute_id": attribute_id}) - 1

    has_swatches = bool(options) and _has_swatches(editor, attribute_id)

    written = set()
    for option in options:
        key = name_key(option.labels[ADMIN])
        if key not in ids:
            last += 1
            position = last if option.position is None else option.position
            ids[key] = editor.add(_OPTIONS, {"attribute_id": attribute_id, "sort_order": position})

        if has_swatches:
            option = _with_a_swatch(editor, ids[key], option, exact)
        _write_option(editor, ids[key], option, exact)
        written.add(ids[key])
    return written


def remove_other_options(editor: Editor, attribute_id: int, table: str, keep: set[int]) -> None:
    """Remove the options outside `keep`, but not one that a row of the value `table` holds."""
    others = [(id_, label) for id_, label in _options(editor, attribute_id) if id_ not in keep]
    if not others:
        return

    stored = editor.live.rows(
        f"SELECT DISTINCT value FROM {{{table}}} WHERE attribute_id = ?", attribute_id
    )
    in_use = {part for (value,) in stored for part in str(value).split(",")}
    for option_id, label in others:
        if str(option_id) in in_use:
            cause = Message(
                'The option "%(label)s" is not in the file, but is kept since it is in use.',
                label=label,
            )
            editor.warn("option_in_use", "attribute_option_values", cause)
        else:
            editor.note(f"option {label}", label, None)
            editor.remove(_OPTIONS, {"option_id": option_id})


def _options(editor: Editor, attribute_id: int) -> list[tuple[int, str]]:
    rows = editor.connection.rows(
        "SELECT option_id, value FROM {eav_attribute_option}"
        " JOIN {eav_attribute_option_value} USING (option_id)"
        " WHERE attribute_id = ? AND store_id = 0 ORDER BY sort_order, option_id",
        attribute_id,
    )
    return [(id_, label or "") for id_, label in rows]


def _has_swatches(editor: Editor, attribute_id: int) -> bool:
    row = editor.find("catalog_eav_attribute", {"attribute_id": attribute_id}, "additional_data")
    try:
        return json.loads(row["additional_data"] if row else "")["swatch_input_type"] in (
            "text",
            "visual",
        )
    except (ValueError, LookupError, TypeError):
        return False


def _with_a_swatch(
    editor: Editor, option_id: int, option: OptionChange, exact: bool
) -> OptionChange:
    """Without a swatch, a shopper cannot choose the option. Its labels serve as text swatches."""
    held = editor.find(_SWATCHES, {"option_id": option_id, "store_id": 0})
    if ADMIN in option.swatches or (held and not exact):
        return option
    texts = {store: Swatch(_TEXT_SWATCH, label) for store, label in option.labels.items() if label}
    return replace(option, swatches=texts | option.swatches)


def _write_option(editor: Editor, option_id: int, option: OptionChange, exact: bool) -> None:
    field = f"option {option.labels[ADMIN]}"
    if option.position is not None:
        position = {"sort_order": option.position}
        editor.put(_OPTIONS, {"option_id": option_id}, position, field=f"{field} position")

    for code in {*option.labels, *option.swatches}:
        editor.context.store(code)

    for store in editor.context.stores:
        key = {"option_id": option_id, "store_id": store.id}
        label, swatch = option.labels.get(store.code), option.swatches.get(store.code)
        if label is not None or exact:
            editor.put_value(_LABELS, key, label or None, field, store.code)
        if swatch:
            cells = {"type": swatch.type, "value": swatch.value}
            editor.put(_SWATCHES, key, cells, field=f"{field} swatch *", store=store.code)
        elif exact:
            editor.put_value(_SWATCHES, key, None, f"{field} swatch", store.code)
