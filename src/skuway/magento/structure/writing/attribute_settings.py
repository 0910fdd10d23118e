"""What an attribute's two rows must hold, given what a file says and what is there."""

import re
from typing import Any

from skuway.magento.schema import TABLES, VALUE_TYPES
from skuway.magento.structure.reading.sources import BOOLEAN_SOURCE, TABLE_SOURCE
from skuway.magento.structure.writing.editor import Cells, Editor
from skuway.product.change import Value
from skuway.product.message import Message
from skuway.product.values import number, refusal, shown, text, whole_number, yes_or_no

DEFINITION, IN_CATALOG = "eav_attribute", "catalog_eav_attribute"

_BACKEND = r"Magento\Eav\Model\Entity\Attribute\Backend"
_DATE = {
    "backend_type": "datetime",
    "backend_model": rf"{_BACKEND}\Datetime",
    "frontend_model": r"Magento\Eav\Model\Entity\Attribute\Frontend\Datetime",
}
_BY_INPUT: dict[str, dict[str, str]] = {
    "text": {"backend_type": "varchar"},
    "textarea": {"backend_type": "text"},
    "date": _DATE,
    "datetime": _DATE,
    "boolean": {"backend_type": "int", "source_model": BOOLEAN_SOURCE},
    "select": {"backend_type": "int", "source_model": TABLE_SOURCE},
    "multiselect": {"backend_type": "text", "backend_model": rf"{_BACKEND}\ArrayBackend"},
    "price": {
        "backend_type": "decimal",
        "backend_model": r"Magento\Catalog\Model\Product\Attribute\Backend\Price",
    },
    "weee": {
        "backend_type": "static",
        "backend_model": r"Magento\Weee\Model\Attribute\Backend\Weee\Tax",
        "apply_to": "simple,virtual,bundle,downloadable,configurable",
    },
    "weight": {"backend_type": "decimal"},
    "media_image": {
        "backend_type": "varchar",
        "frontend_model": r"Magento\Catalog\Model\Product\Attribute\Frontend\Image",
    },
}
_NO_MODELS: Cells = {"backend_model": None, "frontend_model": None, "source_model": None}

_KEYS = {"attribute_id", "entity_type_id", "attribute_code", "additional_data"}
COLUMNS = {
    name: (table, column)
    for table in (DEFINITION, IN_CATALOG)
    for name, column in TABLES[table].columns.items()
    if name not in _KEYS
}
# Replace mode keeps the settings that decide how values are stored and read.
_KEPT = {"frontend_input", "frontend_label", "backend_type", "is_global", "is_user_defined"}
_KEPT |= _NO_MODELS.keys()
_SCOPES = {"store": 0, "store view": 0, "global": 1, "website": 2, "0": 0, "1": 1, "2": 2}

# A product in Magento has methods of these names, which would hide the attribute.
_RESERVED = {
    *("attribute_set_id", "attributes", "category", "category_id", "custom_options", "id"),
    *("entity_id", "final_price", "is_salable", "is_virtual", "options", "position"),
    *("product_links", "product_type", "product_url", "qty", "related_products", "stock_data"),
    *("store_id", "store_ids", "tier_prices", "type_id", "website_ids"),
}


def checked_settings(editor: Editor, settings: Cells) -> dict[str, Value]:
    checked = {}
    for name, value in settings.items():
        if name in COLUMNS:
            checked[name] = _typed(name, value)
        else:
            editor.warn(
                "unknown_column", name, Message("An attribute has no such setting: it is left out.")
            )

    # Magento has kept these as text since 2.4.4, and its indexer looks nowhere else.
    if checked.get("frontend_input") == "multiselect":
        checked.pop("backend_type", None)
    if checked.get("backend_type", "text") not in (*VALUE_TYPES, "static"):
        cause = Message(
            "%(backend_type)s is not one of %(value_types)s.",
            backend_type=shown(checked["backend_type"]),
            value_types=", ".join(VALUE_TYPES),
        )
        raise refusal("unknown_backend", "backend_type", cause)
    return checked


def for_new(code: str, settings: Cells) -> dict[str, Value]:
    if not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9_]{0,59}", code):
        remedy = Message("Use up to 60 letters, digits and _, starting with a letter.")
        raise refusal(
            "bad_code",
            "attribute_code",
            Message("%(code)s cannot be a code.", code=shown(code)),
            remedy,
        )
    if code.lower() in _RESERVED:
        cause = Message("Magento reserves the code %(code)s.", code=shown(code))
        raise refusal("reserved_code", "attribute_code", cause, Message("Choose another."))
    if settings.get("backend_type") == "static" and settings.get("frontend_input") != "weee":
        cause = Message(
            "A static attribute needs a column of its own, which only a module can add."
        )
        raise refusal("unknown_backend", "backend_type", cause)

    kind = _of_input(settings.get("frontend_input") or "text")
    return {"frontend_label": code, "is_user_defined": 1, **kind, **settings}


def for_existing(
    editor: Editor, entity: str, row: dict[str, Any], settings: Cells, exact: bool
) -> dict[str, Value]:
    defaults = {name: _typed(name, None) for name in COLUMNS if name not in _KEPT}
    wanted = {**(defaults if exact and row["is_user_defined"] else {}), **settings}
    if wanted.get("frontend_input", row["frontend_input"]) != row["frontend_input"]:
        wanted = {**_NO_MODELS, **_of_input(wanted["frontend_input"]), **wanted}

    for name in ("frontend_input", "backend_type"):
        if wanted.get(name, row[name]) != row[name] and _is_settled(editor, entity, row):
            cause = Message(
                "It is %(row)s in the shop, where the attribute is in use.", row=row[name]
            )
            raise refusal("type_in_use", name, cause, Message("Make a new attribute instead."))

    if not row["is_user_defined"] and wanted.pop("is_user_defined", 0):
        editor.warn("system_attribute", "is_user_defined", Message("A system attribute stays one."))
    if wanted.get("is_global", 1) != 1:
        refuse_axis(editor, row["attribute_id"], "is_global")
    return wanted


def refuse_axis(editor: Editor, attribute_id: int, field: str | None) -> None:
    sku = editor.live.value(
        "SELECT sku FROM {catalog_product_super_attribute}"
        " JOIN {catalog_product_entity} ON entity_id = product_id WHERE attribute_id = ? LIMIT 1",
        attribute_id,
    )
    if sku is not None:
        cause = Message("The variants of %(sku)s differ by this attribute.", sku=sku)
        raise refusal(
            "attribute_in_use", field, cause, Message("Change or delete such products first.")
        )


def _of_input(given: Value) -> Cells:
    if (kind := str(given)) not in _BY_INPUT:
        cause = Message(
            "%(kind)s is not one of %(by_input)s.", kind=shown(kind), by_input=", ".join(_BY_INPUT)
        )
        raise refusal("unknown_input", "frontend_input", cause)
    return {"frontend_input": kind, **_BY_INPUT[kind]}


def _is_settled(editor: Editor, entity: str, row: dict[str, Any]) -> bool:
    if not row["is_user_defined"] or row["backend_type"] not in VALUE_TYPES:
        return True
    table = f"{entity}_entity_{row['backend_type']}"
    statement = f"SELECT 1 FROM {{{table}}} WHERE attribute_id = ? LIMIT 1"
    return bool(editor.live.value(statement, row["attribute_id"]))


def _typed(name: str, value: Value) -> Value:
    column = COLUMNS[name][1]
    value = column.default if value is None else value
    if value is None:
        return None
    if name == "is_global":
        if (scope := _SCOPES.get(str(value).lower())) is None:
            cause = Message("%(value)s is not a scope.", value=shown(value))
            raise refusal(
                "unknown_scope", name, cause, Message("Give 1 (global), 2 (website) or 0 (view).")
            )
        return scope
    if name == "search_weight":
        return number(name, value)
    if name == "position" or (name == "is_filterable" and value == "2"):
        return whole_number(name, value)
    if column.type == "smallint":
        return yes_or_no(name, value)
    return str(value).lower() if name in ("frontend_input", "backend_type") else text(name, value)
