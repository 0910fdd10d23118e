"""Creating, changing and deleting an attribute."""

import json
from typing import Any

from skuway.magento.structure.writing import attribute_settings as rules
from skuway.magento.structure.writing import invalidation
from skuway.magento.structure.writing.attribute_sets import keep_only_in, place_attribute
from skuway.magento.structure.writing.attribute_settings import COLUMNS, DEFINITION, IN_CATALOG
from skuway.magento.structure.writing.editor import Cells, Editor
from skuway.magento.structure.writing.options import option_ids, remove_other_options, write_options
from skuway.product.change import Action, Value
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.structure import name_key
from skuway.product.structure_change import PRODUCT, AttributeChange
from skuway.product.values import refusal, shown

_RULE_CONDITIONS = {
    "catalogrule": ("conditions_serialized",),
    "salesrule": ("conditions_serialized", "actions_serialized"),
}
_IN_RULES = "is_used_for_promo_rules"
_LISTS = ("select", "multiselect")


def write_attribute(editor: Editor, change: AttributeChange) -> Result:
    exact = change.action is Action.REPLACE
    entity_type, _ = editor.entity_type(change.entity)
    row = _find(editor, change)

    settings = rules.checked_settings(editor, change.settings)
    if row is None:
        settings = rules.for_new(change.name, settings)
    else:
        settings = rules.for_existing(editor, change.entity, row, settings, exact)

    # The default may name an option that is not there yet, so it comes last.
    has_default = "default_value" in settings
    default = settings.pop("default_value", None)
    key: Cells = {"entity_type_id": entity_type, "attribute_code": change.name}
    attribute_id = editor.put(DEFINITION, key, _part(settings, DEFINITION), field="*")
    by_id = {"attribute_id": attribute_id}
    editor.put(IN_CATALOG, by_id, _part(settings, IN_CATALOG), field="*")

    now = {**(row or {}), **settings, **by_id}
    _write_additional_data(editor, attribute_id, change.additional_data, exact)
    _write_labels(editor, attribute_id, change.store_labels, exact)
    _write_options(editor, change, now, exact)
    if has_default:
        cells = {"default_value": _stored_default(editor, now, default)}
        editor.put(DEFINITION, by_id, cells, field="*")

    sets = [place_attribute(editor, entity_type, attribute_id, one) for one in change.placements]
    if exact and sets and now["is_user_defined"]:
        keep_only_in(editor, attribute_id, sets)

    # Of a new attribute, every setting differs. Only those that are switched on matter.
    changed = {one.field for one in editor.differences if row is not None or one.after}
    if row and _IN_RULES in changed and not settings[_IN_RULES]:
        _refuse_in_rules(editor, change.name, _IN_RULES)
    if editor.has_written:
        invalidation.attribute_written(editor, changed, is_swatch(editor, attribute_id))
    return Result.UPDATED if row else Result.CREATED


def delete_attribute(editor: Editor, change: AttributeChange) -> bool:
    row = _find(editor, change)
    if row is None:
        return False
    if not row["is_user_defined"]:
        raise refusal("system_attribute", None, Message("A system attribute cannot be deleted."))

    rules.refuse_axis(editor, row["attribute_id"], None)
    if change.entity == PRODUCT:
        _refuse_in_rules(editor, change.name, None)

    key = {"attribute_id": row["attribute_id"]}
    settings = editor.find(IN_CATALOG, key, *invalidation.SEARCH_SETTINGS) or {}
    switched_on = [name for name, value in settings.items() if value]
    invalidation.attribute_written(editor, switched_on, is_swatch(editor, row["attribute_id"]))
    editor.remove(DEFINITION, key)
    return True


def _find(editor: Editor, change: AttributeChange) -> dict[str, Any] | None:
    entity_type, _ = editor.entity_type(change.entity)
    key: Cells = {"entity_type_id": entity_type, "attribute_code": change.name}
    return editor.find(DEFINITION, key, "frontend_input", "backend_type", "is_user_defined")


def _part(settings: Cells, table: str) -> Cells:
    return {name: value for name, value in settings.items() if COLUMNS[name][0] == table}


def _write_additional_data(
    editor: Editor, attribute_id: int, named: dict[str, str], exact: bool
) -> None:
    key = {"attribute_id": attribute_id}
    row = editor.find(IN_CATALOG, key, "additional_data") or {}
    before = json.loads(row.get("additional_data") or "{}") or {}

    after = named if exact else before | named
    if after != before:
        encoded = json.dumps(after, separators=(",", ":")) if after else None
        editor.put(IN_CATALOG, key, {"additional_data": encoded}, field="*")


def _write_labels(
    editor: Editor, attribute_id: int, labels: dict[str, str | None], exact: bool
) -> None:
    cleared = {store.code: None for store in editor.context.stores} if exact else {}
    for code, label in (cleared | labels).items():
        key = {"attribute_id": attribute_id, "store_id": editor.context.store(code).id}
        editor.put_value("eav_attribute_label", key, label, "frontend_label", code)


def _write_options(
    editor: Editor, change: AttributeChange, attribute: dict[str, Any], exact: bool
) -> None:
    if attribute["frontend_input"] not in _LISTS:
        if change.options:
            cause = Message(
                "An attribute of type %(frontend_input)s has no options.",
                frontend_input=attribute["frontend_input"],
            )
            raise refusal("no_options", "attribute_option_values", cause)
        return

    named = write_options(editor, attribute["attribute_id"], change.options, exact=exact)
    if exact:
        table = f"{change.entity}_entity_{attribute['backend_type']}"
        remove_other_options(editor, attribute["attribute_id"], table, named)


def _stored_default(editor: Editor, attribute: dict[str, Any], default: Value) -> Value:
    ids = option_ids(editor, attribute["attribute_id"])
    if default is None or not ids:
        return default

    whole = name_key(str(default))
    labels = [whole] if whole in ids else [label.strip() for label in whole.split(",")]
    if not ids.keys() >= set(labels):
        cause = Message(
            "%(default)s is not one of the attribute's options.", default=shown(default)
        )
        raise refusal("unknown_option", "default_value", cause)
    return ",".join(str(ids[label]) for label in labels)


def is_swatch(editor: Editor, attribute_id: int) -> bool:
    row = editor.find(IN_CATALOG, {"attribute_id": attribute_id}, "additional_data") or {}
    return "swatch_input_type" in (row.get("additional_data") or "")


def _refuse_in_rules(editor: Editor, code: str, field: str | None) -> None:
    """Magento would switch such a rule off. Left on, it would match the wrong products."""
    for table, columns in _RULE_CONDITIONS.items():
        for column in columns if table in editor.context.tables else ():
            name = editor.live.value(
                f"SELECT name FROM {{{table}}} WHERE INSTR({column}, ?) LIMIT 1",
                f'"attribute":"{code}"',
            )
            if name is not None:
                cause = Message(
                    "The price rule %(name)s has a condition on this attribute.", name=shown(name)
                )
                raise refusal(
                    "attribute_in_use", field, cause, Message("Change or delete the rule first.")
                )
