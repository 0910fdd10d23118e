"""Editing an attribute's options by their ids, where a file names them by their labels."""

import json
import re
from collections.abc import Collection

from skuway.magento.schema import VALUE_TYPES
from skuway.magento.structure.reading.attributes import read_attributes
from skuway.magento.structure.reading.details import read_additional_data, read_swatch_type
from skuway.magento.structure.writing import invalidation
from skuway.magento.structure.writing.editor import Editor
from skuway.magento.structure.writing.places import placed, renumber
from skuway.product.change import ADMIN
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.structure import Attribute, name_key
from skuway.product.structure_change import PRODUCT, OptionEdit, OptionsChange
from skuway.product.structure_details import SwatchType
from skuway.product.values import refusal, shown

_OPTIONS, _LABELS = "eav_attribute_option", "eav_attribute_option_value"
_SWATCHES = "eav_attribute_option_swatch"
_TEXT, _COLOR = 0, 1
_SWATCH_SETTINGS = {"update_product_preview_image": "0", "use_product_image_for_swatch": "0"}


def edit_options(editor: Editor, change: OptionsChange) -> Result:
    attribute = read_attributes(editor.connection, PRODUCT, editor.context.config).get(change.name)
    if attribute is None or not attribute.editable_options:
        cause = Message("Options cannot be added to this attribute.")
        raise refusal("fixed_options", change.name, cause)

    options = _Options(editor, attribute)
    had_swatches = options.swatch_type is not SwatchType.NONE
    if change.swatch_type:
        options.show_as(change.swatch_type)
    for edit in change.edits:
        options.apply(edit)
    if change.order:
        options.put_first(change.order)

    if editor.has_written:
        is_swatch = had_swatches or options.swatch_type is not SwatchType.NONE
        invalidation.attribute_written(editor, (), is_swatch)
    return Result.UPDATED


class _Options:
    def __init__(self, editor: Editor, attribute: Attribute) -> None:
        self._editor = editor
        self._attribute = attribute
        self._key = {"attribute_id": attribute.id}
        self._labels = {int(option.value): option.label for option in attribute.options}
        """The default labels, in the options' order."""
        self.swatch_type = read_swatch_type(editor.connection, attribute.id)

    def show_as(self, swatch_type: SwatchType) -> None:
        if swatch_type is self.swatch_type:
            return
        if self._attribute.input != "select":
            cause = Message("Only an attribute with a single choice can have swatches.")
            raise refusal("no_swatches", "swatch_type", cause)

        data = _SWATCH_SETTINGS | read_additional_data(self._editor.connection, self._attribute.id)
        data["swatch_input_type"] = swatch_type.value
        if swatch_type is SwatchType.NONE:
            del data["swatch_input_type"]
        cells = {"additional_data": json.dumps(data, separators=(",", ":"))}
        self._editor.put("catalog_eav_attribute", self._key, cells)

        self.swatch_type = swatch_type
        for option_id in self._labels:
            self._ensure_swatch(option_id)

    def apply(self, edit: OptionEdit) -> None:
        option_id = self._add(edit) if edit.id is None else self._known(edit.id)
        if edit.is_deleted:
            self._delete(option_id)
            return

        self._write_labels(option_id, edit.labels)
        for code, swatch in edit.swatches.items():
            self._write_swatch(option_id, code, swatch)
        self._ensure_swatch(option_id)
        if edit.place is not None:
            self.put_first(placed(list(self._labels), option_id, edit.place))

    def put_first(self, ids: list[int]) -> None:
        """The other options follow, in the order that they had."""
        self._labels = {self._known(id_): self._labels[id_] for id_ in ids} | self._labels
        renumber(self._editor, _OPTIONS, "sort_order", self._key, list(self._labels))

    def _known(self, option_id: int) -> int:
        if option_id not in self._labels:
            cause = Message("The attribute has no option with the id %(id)s.", id=option_id)
            raise refusal("unknown_option", None, cause)
        return option_id

    def _add(self, edit: OptionEdit) -> int:
        self._check_label(None, edit.labels.get(ADMIN))
        position = self._editor.next_position(_OPTIONS, "sort_order", self._key)
        option_id = self._editor.add(_OPTIONS, {**self._key, "sort_order": position})
        self._labels[option_id] = ""
        return option_id

    def _check_label(self, option_id: int | None, label: str | None) -> None:
        """Files name an option by its default label, which must lead to one."""
        if not label:
            raise refusal("empty_option", "labels", Message("An option needs a label."))
        if any(
            name_key(label) == name_key(other) and id_ != option_id
            for id_, other in self._labels.items()
        ):
            cause = Message("Another option has the label %(label)s.", label=shown(label))
            raise refusal("label_taken", "labels", cause)

    def _write_labels(self, option_id: int, labels: dict[str, str | None]) -> None:
        """A text swatch that repeated the label goes on doing so."""
        editor, old_default = self._editor, self._labels[option_id]
        default_swatch = self._swatch(option_id, 0)
        repeats_label = default_swatch == (_TEXT, old_default)
        noted = len(editor.differences)

        for code, label in labels.items():
            store = editor.context.store(code)
            if store.code == ADMIN and label != old_default:
                self._check_label(option_id, label)
                self._labels[option_id] = str(label)

            key = {"option_id": option_id, "store_id": store.id}
            old = (editor.find(_LABELS, key, "value") or {}).get("value")
            editor.put_value(_LABELS, key, label, "label", store.code)
            if repeats_label and self._swatch(option_id, store.id) in (None, (_TEXT, old)):
                self._put_swatch(option_id, store.id, _TEXT, label)

        settings = editor.find("catalog_eav_attribute", self._key, "is_searchable") or {}
        if old_default and editor.differences[noted:] and settings.get("is_searchable"):
            invalidation.search_texts_changed(editor, self._holders(option_id))

    def _write_swatch(self, option_id: int, code: str, swatch: str | None) -> None:
        store = self._editor.context.store(code)
        if self.swatch_type is SwatchType.NONE:
            raise refusal("no_swatches", "swatches", Message("This attribute has no swatches."))
        if self.swatch_type is SwatchType.TEXT or swatch is None:
            self._put_swatch(option_id, store.id, _TEXT, swatch)
            return

        if store.code != ADMIN:
            cause = Message("A colour is the same in every store view.")
            raise refusal("bad_swatch", "swatches", cause)
        if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", swatch):
            cause = Message("%(value)s is not a colour.", value=shown(swatch))
            raise refusal("bad_swatch", "swatches", cause, Message("Write it like #1a6a3f."))
        # A store view's text swatch would be shown in place of the colour.
        for other in self._editor.context.stores:
            self._put_swatch(option_id, other.id, _COLOR, None if other.id else swatch.lower())

    def _ensure_swatch(self, option_id: int) -> None:
        """Without a swatch, a shopper cannot choose the option. Its labels serve as one."""
        if self.swatch_type is SwatchType.NONE:
            return
        held = self._swatch(option_id, 0)
        if held and (self.swatch_type is SwatchType.VISUAL or held[0] == _TEXT):
            return

        for store in self._editor.context.stores:
            key = {"option_id": option_id, "store_id": store.id}
            label = self._editor.find(_LABELS, key, "value")
            if label and not (store.id and self._swatch(option_id, store.id)):
                self._put_swatch(option_id, store.id, _TEXT, label["value"])

    def _swatch(self, option_id: int, store_id: int) -> tuple[int, str] | None:
        if self.swatch_type is SwatchType.NONE:
            return None
        key = {"option_id": option_id, "store_id": store_id}
        row = self._editor.find(_SWATCHES, key, "type", "value")
        return (row["type"], row["value"]) if row and row["value"] else None

    def _put_swatch(self, option_id: int, store_id: int, kind: int, value: str | None) -> None:
        key = {"option_id": option_id, "store_id": store_id}
        if value:
            self._editor.put(_SWATCHES, key, {"type": kind, "value": value})
        else:
            self._editor.remove(_SWATCHES, key)

    def _delete(self, option_id: int) -> None:
        label = self._labels.pop(option_id)
        if holders := self._holders(option_id):
            cause = Message(
                "Products with the option %(label)s: %(count)s.",
                label=shown(label),
                count=len(holders),
            )
            raise refusal("option_in_use", None, cause, Message("Give them another option first."))

        self._editor.remove(_OPTIONS, {"option_id": option_id})
        defaults = (self._attribute.default or "").split(",")
        if str(option_id) in defaults:
            kept = ",".join(one for one in defaults if one != str(option_id))
            self._editor.put("eav_attribute", self._key, {"default_value": kept or None})

    def _holders(self, option_id: int) -> Collection[int]:
        """Return the ids of the products that have the option, in any store view."""
        if self._attribute.backend not in VALUE_TYPES:
            return ()
        rows = self._editor.live.rows(
            f"SELECT entity_id, value FROM {{catalog_product_entity_{self._attribute.backend}}}"
            " WHERE attribute_id = ? AND INSTR(value, ?)",
            self._attribute.id,
            str(option_id),
        )
        return {id_ for id_, value in rows if str(option_id) in str(value).split(",")}
