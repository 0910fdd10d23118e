"""The grid's fields that an export is to hold."""

from collections.abc import Sequence

from skuway.hub.catalog.search.fields import HUB_ONLY, Field, fields_of, known_field
from skuway.hub.catalog.search.finder import known_store
from skuway.hub.catalog.search.stock import SETTINGS
from skuway.product.fields import value_field
from skuway.product.structure import Scope, Structure

IN_EVERY_ROW = ("sku", "type_id", "attribute_set_id")

_LISTS = {"category_ids": "product.categories", "website_ids": "product.websites"}


def can_be_chosen(field: Field) -> bool:
    return field.code not in (*HUB_ONLY, *IN_EVERY_ROW)


def exported_fields(structure: Structure, columns: Sequence[str], store: str) -> list[str] | None:
    """Return the columns as `skuway.product.fields` names them. Without columns, None for all.

    Each gives its default value and the value in `store`; `name@fr` adds that of another view.
    """
    if not columns:
        return None

    known, store = fields_of(structure), known_store(structure, store)
    names = []
    for field in filter(can_be_chosen, (known_field(known, structure, one) for one in columns)):
        if field.source:
            names.append("product.sources")
        elif column := field.stock_column:
            names.append(f"stock.{column}")
            if column in SETTINGS:
                names.append(f"stock.use_config_{column}")
        else:
            names.append(_LISTS.get(field.code, field.code))
            if field.scope is not Scope.GLOBAL:
                names.append(value_field(field.code, field.store or store))
    return list(dict.fromkeys(names))
