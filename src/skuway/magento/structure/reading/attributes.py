"""The attributes and attribute sets of products, or of categories."""

from collections import defaultdict

from skuway.magento.database.connection import Connection
from skuway.magento.structure.reading.config import ShopConfig
from skuway.magento.structure.reading.sources import BOOLEAN_SOURCE, TABLE_SOURCE, Sources
from skuway.product.shop_config import PRICE_SCOPE
from skuway.product.structure import Attribute, AttributeGroup, AttributeSet, Option, Scope

SCOPES = {0: Scope.STORE, 1: Scope.GLOBAL, 2: Scope.WEBSITE}
"""By the value of `is_global`."""


def read_attributes(
    connection: Connection, entity: str, config: ShopConfig
) -> dict[str, Attribute]:
    sources = Sources(connection)
    own_options = _own_options(connection)
    # For a price, Magento goes by this setting, whatever the attribute's own row says.
    # A guess must not turn one website's price into everyone's. The loader refuses that price.
    is_by_website = config.get(PRICE_SCOPE, "0") == "1" or config.is_guess(PRICE_SCOPE)
    price_scope = Scope.WEBSITE if is_by_website else Scope.GLOBAL

    attributes = {}
    for id_, code, label, backend, input_, model, scope, default, types, *flags in connection.rows(
        "SELECT attribute_id, attribute_code, frontend_label, backend_type, frontend_input,"
        " source_model, is_global, default_value, apply_to,"
        " is_required, is_unique, is_visible, is_user_defined"
        " FROM {eav_attribute} JOIN {catalog_eav_attribute} USING (attribute_id)"
        " JOIN {eav_entity_type} USING (entity_type_id) WHERE entity_type_code = ? ORDER BY 1",
        entity,
    ):
        model = BOOLEAN_SOURCE if input_ == "boolean" and not model else (model or "").lstrip("\\")
        is_list = input_ in ("select", "multiselect")
        is_own = is_list and (model in ("", TABLE_SOURCE) or id_ in own_options)
        required, unique, visible, user_defined = map(bool, flags)
        attributes[code] = Attribute(
            id=id_,
            code=code,
            label=label or code,
            # A fixed product tax has a table of its own, whatever its row says.
            backend="static" if input_ == "weee" else backend,
            input=input_ or "text",
            scope=price_scope if input_ == "price" else SCOPES.get(scope, Scope.GLOBAL),
            required=required,
            unique=unique,
            visible=visible,
            user_defined=user_defined,
            default=default or None,
            applies_to=[name.strip() for name in types.split(",")] if types else [],
            options=own_options.get(id_, []) if is_own else sources.options(model),
            editable_options=is_own,
            open_options=is_list and not is_own and not sources.is_complete(model),
        )
    return attributes


def read_attribute_sets(connection: Connection, entity: str) -> list[AttributeSet]:
    groups: dict[int, dict[str, list[str]]] = defaultdict(dict)
    for set_id, group, code in connection.rows(
        "SELECT g.attribute_set_id, attribute_group_name, attribute_code"
        " FROM {eav_attribute_group} g JOIN {eav_entity_attribute} e USING (attribute_group_id)"
        " JOIN {eav_attribute} USING (attribute_id)"
        " ORDER BY g.sort_order, attribute_group_id, e.sort_order, attribute_id"
    ):
        groups[set_id].setdefault(group or "", []).append(code)

    return [
        AttributeSet(id_, name, [AttributeGroup(*group) for group in groups[id_].items()])
        for id_, name in connection.rows(
            "SELECT attribute_set_id, attribute_set_name FROM {eav_attribute_set}"
            " JOIN {eav_entity_type} USING (entity_type_id) WHERE entity_type_code = ? ORDER BY 1",
            entity,
        )
    ]


def _own_options(connection: Connection) -> dict[int, list[Option]]:
    rows = connection.rows(
        "SELECT attribute_id, option_id, store_id, value FROM {eav_attribute_option}"
        " JOIN {eav_attribute_option_value} USING (option_id)"
        " ORDER BY sort_order, option_id, store_id"
    )
    store_labels: dict[int, tuple[str, ...]] = defaultdict(tuple)
    for _, option_id, store_id, label in rows:
        if store_id and label:
            store_labels[option_id] += (label,)

    options: dict[int, list[Option]] = {}
    for attribute_id, option_id, store_id, label in rows:
        if not store_id:
            option = Option(option_id, label or "", store_labels[option_id])
            options.setdefault(attribute_id, []).append(option)
    return options
