"""What the API cannot write. Each is refused, or left out with a warning, by its name."""

from msgspec.structs import replace

from skuway.magento.rest.payloads import listed
from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.structure_change import (
    PRODUCT,
    AttributeChange,
    AttributeSetChange,
    CategoryChange,
    StructureChange,
)

ATTRIBUTE_SETTINGS = (
    *("frontend_class", "is_required", "is_unique", "note", "default_value", "is_visible"),
    *("is_searchable", "is_filterable", "is_comparable", "is_visible_on_front", "position"),
    *("is_html_allowed_on_front", "is_filterable_in_search", "used_in_product_listing"),
    *("used_for_sort_by", "is_visible_in_advanced_search", "is_wysiwyg_enabled"),
    *("is_used_for_promo_rules", "is_used_in_grid", "is_visible_in_grid", "is_filterable_in_grid"),
)
"""The columns of an attribute that the API has under the same names."""

_UNREACHABLE_SETTINGS = (
    *("attribute_model", "backend_model", "backend_table", "frontend_model", "source_model"),
    *("frontend_input_renderer", "is_used_for_price_rules", "is_required_in_admin_store"),
    "search_weight",
)


def cannot(what: Message, field: str | None, *, warning: bool = False) -> Problem:
    return Problem(
        "not_through_rest",
        Message("Magento's REST API cannot write %(what)s.", what=what),
        Message("Set this in Magento's admin, or write through the database."),
        field,
        warning=warning,
    )


def checked(change: ProductChange) -> ProductChange:
    if any(axis.titles for axis in listed(change.axes)):
        problem = cannot(Message("a store view's label for a variant attribute"), "axes")
        return replace(change, problems=[*change.problems, problem])
    return change


def checked_structure(change: StructureChange) -> StructureChange:
    problems = change.problems.copy()
    if isinstance(change, AttributeChange | AttributeSetChange) and change.entity != PRODUCT:
        problems.append(cannot(Message("the attributes of categories"), "entity_type_code"))

    if isinstance(change, CategoryChange):
        if any(values.get("landing_page") for values in change.values.values()):
            problems.append(cannot(Message("a category's CMS block"), "landing_page"))
    elif isinstance(change, AttributeChange):
        if change.additional_data or any(option.swatches for option in change.options):
            problems.append(cannot(Message("swatches"), "additional_data", warning=True))
        problems += [
            cannot(Message("this setting of an attribute"), name, warning=True)
            for name in _UNREACHABLE_SETTINGS
            if change.settings.get(name) not in (None, "", "0")
        ]
        change = replace(
            change,
            settings={k: v for k, v in change.settings.items() if k not in _UNREACHABLE_SETTINGS},
            additional_data={},
            options=[replace(option, swatches={}) for option in change.options],
        )
    return replace(change, problems=problems)
