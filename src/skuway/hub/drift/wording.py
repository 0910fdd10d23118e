"""A field's value as a person reads it: names in place of ids, and a line for each member."""

from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, fields

from skuway.hub.catalog.fields import split_field
from skuway.product.change import ADMIN, Category, Image, TierPrice
from skuway.product.structure import Structure


class Wording:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure

    def __call__(self, field: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self(field, member) for member in value]
        if isinstance(value, Struct):
            return self._member(value)
        if value is None:
            return None

        if field == "product.websites":
            return self._website(value)
        if field == "product.attribute_set":
            attribute_set = self._structure.attribute_set(value)
            return attribute_set.name if attribute_set else value

        attribute = self._structure.attributes.get(split_field(field)[0])
        option = attribute.option(value) if attribute and attribute.options else None
        return option.label if option else value

    def _member(self, member: Struct) -> str:
        """Write `name (detail: value, ...)`, with the details that say something."""
        name, *rest = astuple(member)
        details = {one.name: part for one, part in zip(fields(member)[1:], rest, strict=True)}

        if isinstance(member, Category):
            node = self._structure.category(member.reference)
            name = "/".join(node.path) if node else name
        elif isinstance(member, Image):
            name = member.source.rpartition("/")[2]
        elif isinstance(member, TierPrice):
            name = f"{member.quantity}+"
            details["website"] = self._website(member.website)
            details["group"] = self._structure.customer_groups.get(details["group"])

        said = [
            f"{detail.replace('_', ' ')}: {self._detail(part)}"
            for detail, part in details.items()
            if part is not False and part not in (None, ADMIN, [], {})
        ]
        return f"{name} ({', '.join(said)})" if said else str(name)

    def _detail(self, part: Any) -> str:
        if isinstance(part, list):
            return " + ".join(str(self("", one)) for one in part)
        return "yes" if part is True else str(part)

    def _website(self, reference: Any) -> Any:
        website = self._structure.website(reference)
        return website.code if website else reference
