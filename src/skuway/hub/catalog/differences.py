"""The catalog's field changes in a merchant's words: labels and paths in place of ids."""

from collections.abc import Iterable
from typing import Any

from skuway.hub.catalog.search.fields import FieldKind, fields_of
from skuway.product.change import (
    ADMIN,
    Axis,
    BundleSelection,
    Category,
    FixedTax,
    Image,
    Link,
    Members,
    SourceItem,
    TaxRate,
    TierPrice,
    Value,
    Variant,
)
from skuway.product.compounds import parts
from skuway.product.fields import FieldChange, split_field, value_field
from skuway.product.folding import COLLECTIONS
from skuway.product.outcome import Difference
from skuway.product.pending import DISABLED
from skuway.product.structure import Structure

_FIELD_CODES = {
    "product.attribute_set": "attribute_set_id",
    "product.categories": "category_ids",
    "product.websites": "website_ids",
}


def hub_field(code: str, store: str = ADMIN) -> str:
    """Return the name in `skuway.product.fields` of a field as a difference names it."""
    by_code = {known: name for name, known in _FIELD_CODES.items()}
    is_part = code in (*COLLECTIONS, "type_id")
    return by_code.get(code) or (f"product.{code}" if is_part else value_field(code, store))


class Wording:
    """Numbers and dates stay as they are, for the reader's language to spell."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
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
        if code == "stock.backorders" and value is not None:
            return self._label("backorders", value)
        if value is None or field is None:
            return value  # type: ignore[no-any-return]

        if code == "status":
            return "Disabled" if value == DISABLED else "Enabled"
        if field.kind is FieldKind.BOOLEAN:
            return "Yes" if value == 1 else "No"
        if isinstance(value, list):
            return ", ".join(self._label(code, one) for one in value)
        return self._label(code, value) if field.kind is FieldKind.SELECT else value

    def _label(self, code: str, value: Any) -> str:
        return str(self._labels[code].get(value, value))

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
                is_out = member.in_stock is False
                return f"{member.source}: {member.quantity}" + (" ✕" if is_out else "")
            case TierPrice():
                price = member.price if member.percent is None else f"-{member.percent}%"
                group = self._structure.customer_groups.get(member.group)  # type: ignore[arg-type]
                return _with_notes(f"{member.quantity}+: {price}", group, self._website(member))
            case FixedTax():
                rates = (self._member(code, rate) for rate in member.rates)
                return _with_notes(member.attribute, *rates)
            case TaxRate():
                place = f"{member.country}-{member.region}" if member.region else member.country
                return _with_notes(f"{place}: {member.amount}", self._website(member))
            case BundleSelection():
                return _with_notes(f"{member.sku} × {member.quantity}", _price(member))
            case _:
                titles = (f"{store}: {title}" for store, title in member.titles.items() if title)
                inner = (self._member(code, part) for part in parts(member))
                url = getattr(member, "url", None)
                return _with_notes(member.title, *titles, _price(member), url, *inner)

    def _website(self, member: TierPrice | TaxRate) -> str | None:
        website = self._structure.website(member.website)
        return website.name if website and website.code != ADMIN else None


def _price(member: Any) -> str | None:
    price = getattr(member, "price", None)
    return f"{price}{'%' if getattr(member, 'price_is_percent', False) else ''}" if price else None


def _with_notes(text: str, *notes: str | None) -> str:
    return f"{text} ({'; '.join(filter(None, notes))})" if any(notes) else text
