"""The catalog's field changes in a merchant's words: labels and paths in place of ids."""

from collections.abc import Iterable
from typing import Any

from skuway.hub.catalog.search.fields import FieldKind, fields_of
from skuway.product.change import (
    ADMIN,
    Axis,
    Category,
    Image,
    Link,
    Members,
    SourceItem,
    TierPrice,
    Value,
    Variant,
)
from skuway.product.fields import FieldChange, split_field
from skuway.product.outcome import Difference
from skuway.product.structure import Structure

_FIELD_CODES = {
    "product.attribute_set": "attribute_set_id",
    "product.categories": "category_ids",
    "product.websites": "website_ids",
}


class Wording:
    """Numbers and dates stay as they are, for the reader's language to spell."""

    def __init__(self, structure: Structure) -> None:
        self._fields = fields_of(structure)
        self._labels = {
            code: {option.value: option.label for option in field.options}
            for code, field in self._fields.items()
        }

    def differences(self, changes: Iterable[FieldChange]) -> list[Difference]:
        """Name each field by its code in the grid where it has one, as `category_ids`."""
        described = [self.difference(change) for change in changes]
        return [one for one in described if one.before is not None or one.after is not None]

    def difference(self, change: FieldChange) -> Difference:
        name, store = split_field(change.field)
        code = _FIELD_CODES.get(name, name.removeprefix("product."))
        before, after = self._words(code, change.before), self._words(code, change.after)
        return Difference(code, before, after, None if store == ADMIN else store)

    def _words(self, code: str, value: Any) -> Value:
        field = self._fields.get(code)
        if isinstance(value, Members):
            return ", ".join(self._member(code, one) for one in value.put) or None
        if value is None or field is None:
            return value  # type: ignore[no-any-return]

        if field.kind is FieldKind.BOOLEAN:
            return "Yes" if value == 1 else "No"
        if isinstance(value, list):
            return ", ".join(self._label(code, one) for one in value)
        return self._label(code, value) if field.kind is FieldKind.SELECT else value

    def _label(self, code: str, value: Any) -> str:
        return self._labels[code].get(value, str(value))

    def _member(self, code: str, member: Any) -> str:
        match member:
            case int() | str():
                return self._label(code, member)
            case Category():
                return self._label(code, member.reference)
            case Image():
                notes = ", ".join(filter(None, (member.label, *(member.roles or ()))))
                return member.source.rpartition("/")[2] + (f" ({notes})" if notes else "")
            case Link():
                return member.sku + (f" × {member.quantity}" if member.quantity else "")
            case Variant():
                return str(member.product)
            case Axis():
                return str(member.attribute)
            case SourceItem():
                return f"{member.source}: {member.quantity}"
            case TierPrice():
                price = member.price if member.percent is None else f"-{member.percent}%"
                return f"{member.quantity}+: {price}"
            case _:
                return str(member.title)
