"""Attribute values, by store view."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from skuway.magento.reader.batch import Batch, plain
from skuway.magento.schema import VALUE_TYPES
from skuway.product.change import Reference, Value
from skuway.product.structure import Attribute, Structure

Decoder = Callable[[Any], Value]


def read_values(batch: Batch) -> None:
    """Read values as they are stored: a website's value stands under each of its views."""
    stores = batch.store_codes()
    for backend, wanted in _wanted(batch).items():
        statement = (
            "SELECT entity_id, store_id, attribute_id, value"
            f" FROM {{catalog_product_entity_{backend} by entity_id}} WHERE entity_id IN ?"
        )
        if batch.attributes is None:
            rows = batch.connection.rows(statement, batch.ids())
        else:
            statement += " AND attribute_id + 0 IN ?"
            rows = batch.connection.rows(statement, batch.ids(), list(wanted))

        for id_, store, attribute_id, stored in rows:
            if stored is None or stored == "" or attribute_id not in wanted or store not in stores:
                continue
            code, decode = wanted[attribute_id]
            values = batch.products[id_].values.setdefault(stores[store], {})
            values[code] = decode(stored) if decode else stored


def derived_codes(structure: Structure) -> set[str]:
    """Name the attributes that follow from a product's images, address, stock or downloads."""
    roles = [one.code for one in structure.attributes.values() if one.input == "media_image"]
    labels = [f"{role}_label" for role in ("image", "small_image", "thumbnail")]
    return {*roles, *labels, "url_path", "quantity_and_stock_status", "links_exist"}


def _wanted(batch: Batch) -> dict[str, dict[int, tuple[str, Decoder | None]]]:
    codes = batch.attributes
    if codes is None:
        codes = batch.structure.attributes.keys() - derived_codes(batch.structure)

    wanted: dict[str, dict[int, tuple[str, Decoder | None]]] = defaultdict(dict)
    for code, attribute in batch.structure.attributes.items():
        if code in codes and attribute.backend in VALUE_TYPES:
            wanted[attribute.backend][attribute.id] = code, _decoder(attribute)
    return wanted


def _decoder(attribute: Attribute) -> Decoder | None:
    if attribute.input == "multiselect":
        return _options
    if attribute.backend == "decimal":
        return plain
    if attribute.backend == "datetime":
        return _moment if attribute.input == "datetime" else _day
    if attribute.input in ("select", "boolean") and attribute.backend != "int":
        return _option
    return None


def _option(stored: str) -> Reference:
    return int(stored) if stored.isdecimal() and str(int(stored)) == stored else stored


def _options(stored: str) -> list[Reference]:
    options = {_option(part) for part in str(stored).split(",") if part}
    return sorted(options, key=lambda option: (isinstance(option, str), option))


def _moment(stored: str) -> str:
    return f"{stored}+00:00"


def _day(stored: str) -> str:
    return stored.partition(" ")[0]
