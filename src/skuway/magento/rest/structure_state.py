"""The structure in a mirror, with the details that its writer can change."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from skuway.magento.database.connection import Connection
from skuway.magento.rest.api import Json
from skuway.magento.rest.limits import ATTRIBUTE_SETTINGS
from skuway.magento.rest.structure_rows import PRODUCT_TYPE
from skuway.magento.schema import VALUE_TYPES

_COLUMNS = ("frontend_input", "frontend_label", "is_global", "apply_to", *ATTRIBUTE_SETTINGS)


@dataclass
class AttributeState:
    id: int
    settings: Json
    labels: dict[int, str] = field(default_factory=dict)
    options: dict[int, dict[int, str]] = field(default_factory=dict)
    """In their order: each option's labels, by store view."""


@dataclass
class SetState:
    name: str
    position: int
    groups: list[str] = field(default_factory=list)
    members: dict[str, tuple[str, int]] = field(default_factory=dict)
    """By attribute code: its group and its position there."""


@dataclass
class CategoryState:
    parent_id: int
    level: int
    position: int
    values: dict[int, Json] = field(default_factory=lambda: defaultdict(dict))
    """By store view, without those that repeat the default."""


class StructureState:
    def __init__(self, connection: Connection) -> None:
        self._rows = connection.rows
        self.attributes = self._attributes()
        self.sets = self._sets()
        self.categories = self._categories()
        self.tax_classes: dict[int, str] = dict(
            self._rows("SELECT class_id, class_name FROM {tax_class}")
        )

    def _attributes(self) -> dict[str, AttributeState]:
        found = {
            code: AttributeState(
                id_, dict(zip(_COLUMNS, (None if one == "" else one for one in cells), strict=True))
            )
            for id_, code, *cells in self._rows(
                f"SELECT attribute_id, attribute_code, {', '.join(_COLUMNS)} FROM {{eav_attribute}}"
                " JOIN {catalog_eav_attribute} USING (attribute_id) WHERE entity_type_id = ?",
                PRODUCT_TYPE,
            )
        }
        by_id = {one.id: one for one in found.values()}
        for id_, store_id, label in self._rows(
            "SELECT attribute_id, store_id, value FROM {eav_attribute_label}"
        ):
            if id_ in by_id:
                by_id[id_].labels[store_id] = label
        for id_, option_id, store_id, label in self._rows(
            "SELECT attribute_id, option_id, store_id, value FROM {eav_attribute_option}"
            " JOIN {eav_attribute_option_value} USING (option_id) ORDER BY sort_order, 2, 3"
        ):
            if id_ in by_id and label != (
                labels := by_id[id_].options.setdefault(option_id, {})
            ).get(0):
                labels[store_id] = label
        return found

    def _sets(self) -> dict[int, SetState]:
        found = {
            id_: SetState(name, position)
            for id_, name, position in self._rows(
                "SELECT attribute_set_id, attribute_set_name, sort_order FROM {eav_attribute_set}"
                " WHERE entity_type_id = ? ORDER BY 1",
                PRODUCT_TYPE,
            )
        }
        for id_, group, code, position in self._rows(
            "SELECT g.attribute_set_id, attribute_group_name, attribute_code, m.sort_order"
            " FROM {eav_attribute_group} g"
            " LEFT JOIN {eav_entity_attribute} m USING (attribute_group_id)"
            " LEFT JOIN {eav_attribute} USING (attribute_id)"
            " WHERE g.attribute_set_id IN ? ORDER BY g.sort_order",
            list(found),
        ):
            if group not in found[id_].groups:
                found[id_].groups.append(group)
            if code:
                found[id_].members[code] = (group, position)
        return found

    def _categories(self) -> dict[int, CategoryState]:
        statement = (
            "SELECT entity_id, parent_id, level, position FROM {catalog_category_entity}"
            " ORDER BY 3, 1"
        )
        found = {id_: CategoryState(*cells) for id_, *cells in self._rows(statement)}
        for backend in VALUE_TYPES:
            for id_, store_id, code, value in self._rows(
                f"SELECT entity_id, store_id, attribute_code, value"
                f" FROM {{catalog_category_entity_{backend}}}"
                " JOIN {eav_attribute} USING (attribute_id)"
                " WHERE attribute_code <> 'url_path' ORDER BY 2"
            ):
                values: dict[int, Any] = found[id_].values
                if value != values[0].get(code):
                    values[store_id][code] = value
        return found
