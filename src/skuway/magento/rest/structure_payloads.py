"""Attributes, options and categories in the form that the API takes."""

from skuway.magento.rest.api import Json
from skuway.magento.rest.limits import ATTRIBUTE_SETTINGS
from skuway.magento.rest.structure_rows import SCOPES
from skuway.magento.rest.structure_state import AttributeState

_CATEGORY_FIELDS = ("name", "is_active", "position", "include_in_menu")
_SCOPE_NAMES = {number: name for name, number in SCOPES.items()}


def attribute(code: str, old: AttributeState | None, new: AttributeState) -> Json:
    """Magento resets the labels, the options' labels and the default that a save leaves out."""
    settings = new.settings
    body: Json = {
        name: settings[name]
        for name in ATTRIBUTE_SETTINGS
        if settings[name] != (old.settings[name] if old else None)
    }
    body |= {
        "attribute_code": code,
        "frontend_input": settings["frontend_input"],
        "default_frontend_label": settings["frontend_label"],
        "frontend_labels": [{"store_id": id_, "label": one} for id_, one in new.labels.items()],
        "scope": _SCOPE_NAMES[settings["is_global"]],
        "apply_to": settings["apply_to"].split(",") if settings["apply_to"] else [],
    }
    if old:
        body["attribute_id"] = old.id

    if new.options:
        body.pop("default_value", None)
        defaults = str(settings["default_value"]).split(",")
        body["options"] = [
            option(labels, position)
            | {"is_default": str(id_) in defaults}
            | ({"value": str(id_)} if old and id_ in old.options else {})
            for position, (id_, labels) in enumerate(new.options.items(), 1)
        ]
    return {"attribute": body}


def option(labels: dict[int, str], position: int) -> Json:
    own = [{"store_id": id_, "label": label} for id_, label in labels.items()]
    return {"label": labels[0], "sort_order": position, "store_labels": own}


def category(values: Json) -> Json:
    body = {code: value for code, value in values.items() if code in _CATEGORY_FIELDS}
    others = {code: value for code, value in values.items() if code not in _CATEGORY_FIELDS}
    if "available_sort_by" in others:
        body["available_sort_by"] = [
            one for one in (others.pop("available_sort_by") or "").split(",") if one
        ]
    custom = [{"attribute_code": code, "value": value} for code, value in others.items()]
    return body | {"custom_attributes": custom}
