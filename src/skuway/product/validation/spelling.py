"""Between values as the shop's tables hold them and values as its reader gives them."""

from collections.abc import Collection
from decimal import Decimal

from msgspec.structs import replace

from skuway.product.change import ProductChange, Reference, Value
from skuway.product.structure import Attribute, Structure
from skuway.product.validation.members import mapped
from skuway.product.validation.places import Place, Stored


class Spelling:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._attributes = {one.id: one for one in structure.attributes.values()}
        self._store_codes = {store.id: store.code for store in structure.stores}
        self._store_ids = {store.code: store.id for store in structure.stores}

    def as_read(self, change: ProductChange, values: dict[Place, Stored]) -> ProductChange:
        """Join a checked change and its values."""
        result = replace(change, values={})
        for (attribute_id, store_id), stored in values.items():
            attribute = self._attributes[attribute_id]
            view = result.values.setdefault(self._store_codes[store_id], {})
            view[attribute.code] = None if stored is None else _as_read(attribute, stored)

        if change.axes is not None:
            result.axes = mapped(
                change.axes,
                lambda axis: replace(axis, attribute=self._attributes[int(axis.attribute)].code),
            )
        return result

    def as_stored(
        self, product: ProductChange, attribute_ids: Collection[int] | None = None
    ) -> dict[Place, Stored]:
        """Return the rows of a product in canonical form: all, or those of some attributes."""
        attributes = self._structure.attributes
        return {
            (attribute.id, self._store_ids[store]): _as_stored(attribute, value)
            for store, values in product.values.items()
            if store in self._store_ids
            for code, value in values.items()
            if value is not None
            and (attribute := attributes.get(code))
            and (attribute_ids is None or attribute.id in attribute_ids)
        }


def _as_read(attribute: Attribute, stored: str | int | Decimal) -> Value:
    if attribute.input == "multiselect":
        options = {_option(part) for part in str(stored).split(",") if part}
        return sorted(options, key=lambda option: (isinstance(option, str), option))
    if isinstance(stored, Decimal):
        return stored.normalize() + 0
    if isinstance(stored, int):
        return stored
    if attribute.backend == "datetime":
        return f"{stored}+00:00" if attribute.input == "datetime" else stored.partition(" ")[0]
    return _option(stored) if attribute.input in ("select", "boolean") else stored


def _as_stored(attribute: Attribute, value: Value) -> Stored:
    if isinstance(value, list):
        return ",".join(map(str, value))
    if attribute.backend == "datetime":
        has_time = attribute.input == "datetime"
        return str(value).removesuffix("+00:00") if has_time else f"{value} 00:00:00"
    return str(value) if attribute.backend in ("varchar", "text") else value


def _option(stored: str) -> Reference:
    return int(stored) if stored.isdecimal() and str(int(stored)) == stored else stored
