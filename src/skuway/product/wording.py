"""Values in a merchant's words: labels and paths in place of ids.

Numbers and dates stay as they are, for the reader's language to spell.
"""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import asdict, astuple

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
from skuway.product.comparing import same_part, unmatched
from skuway.product.compounds import parts
from skuway.product.fields import FieldChange, split_field, value_field
from skuway.product.folding import COLLECTIONS, member_key
from skuway.product.message import Message
from skuway.product.outcome import Difference
from skuway.product.structure import Attribute, Structure

BACKORDERS = {
    0: Message("Not allowed"),
    1: Message("Allowed"),
    2: Message("Allowed, and the customer is told"),
}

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


def option_label(attribute: Attribute, value: Any) -> Any:
    """A value that is no option of the attribute is returned as it is."""
    option = attribute.option_by_value(value) if attribute.options else None
    return option.label if option else value


def category_labels(structure: Structure) -> dict[int, str]:
    """Name each category by its path, without the root where there is only one."""
    start = 1 if len({node.path[0] for node in structure.categories}) == 1 else 0
    return {
        node.id: " / ".join(node.path[start:] or node.path)
        for node in sorted(structure.categories, key=lambda node: node.path)
    }


class Wording:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._categories: dict[Any, str] = category_labels(structure)

    def differences(self, changes: Iterable[FieldChange]) -> list[Difference]:
        """Name each field by its code in the grid where it has one, as `category_ids`."""
        described = [self.difference(change) for change in changes]
        return [one for one in described if one.before is not None or one.after is not None]

    def difference(self, change: FieldChange) -> Difference:
        name, store = split_field(change.field)
        code = _FIELD_CODES.get(name, name.removeprefix("product."))
        before, after = (self._line(name, value) for value in (change.before, change.after))
        return Difference(code, before, after, None if store == ADMIN else store)

    def value(self, field: str, value: Any) -> Any:
        """Word a single value, or each of a multiple select's."""
        if isinstance(value, list):
            return [self.value(field, one) for one in value]
        if value is None:
            return None
        if field == "product.attribute_set":
            attribute_set = self._structure.attribute_set(value)
            return attribute_set.name if attribute_set else value
        if field == "stock.backorders":
            return BACKORDERS.get(value, value)

        attribute = self._structure.attributes.get(split_field(field)[0])
        return option_label(attribute, value) if attribute else value

    def members(self, ours: list[Any], theirs: list[Any]) -> tuple[list[str], list[str]]:
        """Name each member. One that both sides have also says in what it differs."""
        left = {member_key(member): self._name(member) for member in ours}
        right = {member_key(member): self._name(member) for member in theirs}

        twins = {member_key(member): member for member in theirs}
        for member in ours:
            key = member_key(member)
            if key in twins and (details := self._details(member, twins.pop(key))):
                left[key] += f" ({', '.join(one for one, _ in details)})"
                right[key] += f" ({', '.join(one for _, one in details)})"
        return list(left.values()), list(right.values())

    def _details(self, ours: Any, theirs: Any) -> list[tuple[str, str]]:
        details = []
        for name, part in asdict(ours).items():
            other = getattr(theirs, name)
            if part is None or same_part(name, part, other):
                continue
            if name in ("selections", "choices"):
                part, other = self.members(*unmatched(Members(part, exact=True), Members(other)))
            label = name.replace("_", " ")
            details.append((f"{label}: {_text(part)}", f"{label}: {_text(other)}"))
        return details

    def _line(self, field: str, value: Any) -> Value:
        if isinstance(value, Members):
            return ", ".join(map(self._described, value.put)) or None
        if field == "product.type_id" and value:
            return str(value).capitalize()
        attribute = self._structure.attributes.get(field)
        if attribute and attribute.input == "boolean" and value is not None:
            return "Yes" if value == 1 else "No"

        words: Value = self.value(field, value)
        return ", ".join(map(str, words)) if isinstance(words, list) else words

    def _name(self, member: Any) -> str:
        """Just enough to tell a member from the others, with codes and paths as in files."""
        match member:
            case int() | str():
                website = self._structure.website(member)
                return website.code if website else str(member)
            case Category():
                node = self._structure.category(member.reference)
                return "/".join(node.path) if node else str(member.reference)
            case Image():
                name = member.source.rpartition("/")[2]
                return name if member.store == ADMIN else f"{name} · {member.store}"
            case TierPrice():
                return self._tier_price(member)
            case _:
                return str(astuple(member)[0])

    def _tier_price(self, tier: TierPrice) -> str:
        price = tier.price if tier.percent is None else f"-{tier.percent}%"
        website = None if tier.website in (0, ADMIN) else self._name(tier.website)
        groups: dict[Any, str] = self._structure.customer_groups
        parts = (f"{tier.quantity}+: {price}", website, groups.get(tier.group))
        return " · ".join(filter(None, parts))

    def _described(self, member: Any) -> str:
        """A member with all that it holds."""
        match member:
            case int() | str():
                website = self._structure.website(member)
                return website.name if website else str(member)
            case Category():
                return self._categories.get(member.reference, str(member.reference))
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
                rates = (self._described(rate) for rate in member.rates)
                return _with_notes(member.attribute, *rates)
            case TaxRate():
                place = f"{member.country}-{member.region}" if member.region else member.country
                return _with_notes(f"{place}: {member.amount}", self._website(member))
            case BundleSelection():
                return _with_notes(f"{member.sku} × {member.quantity}", _price(member))
            case _:
                titles = (f"{store}: {title}" for store, title in member.titles.items() if title)
                inner = (self._described(part) for part in parts(member))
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


def _text(part: Any) -> str:
    if isinstance(part, bool):
        return "yes" if part else "no"
    if isinstance(part, list):
        return " + ".join(part) or "none"
    return "none" if part is None else str(part)
