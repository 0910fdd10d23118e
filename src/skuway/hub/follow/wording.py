"""Both sides of a field as a person reads them: names in place of ids, and only what differs."""

from typing import Any

from msgspec.structs import asdict, astuple

from skuway.product.change import ADMIN, Category, Image, Members, TierPrice
from skuway.product.comparing import same_part, unmatched
from skuway.product.fields import split_field
from skuway.product.folding import member_key
from skuway.product.structure import Structure


class Wording:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure

    def value(self, field: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self.value(field, one) for one in value]
        if value is None:
            return None
        if field == "product.attribute_set":
            attribute_set = self._structure.attribute_set(value)
            return attribute_set.name if attribute_set else value

        attribute = self._structure.attributes.get(split_field(field)[0])
        option = attribute.option(value) if attribute and attribute.options else None
        return option.label if option else value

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

    def _name(self, member: Any) -> str:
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


def _text(part: Any) -> str:
    if isinstance(part, bool):
        return "yes" if part else "no"
    if isinstance(part, list):
        return " + ".join(part) or "none"
    return "none" if part is None else str(part)
