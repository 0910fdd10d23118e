"""The order of a list, and the place in it where the next page starts."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, NamedTuple

import msgspec
from sqlalchemy import func, literal

from skuway.hub.catalog.search.expressions import Expression, Expressions, is_truth
from skuway.hub.catalog.search.fields import NUMBER_KINDS, Field, FieldKind
from skuway.hub.catalog.tables import products
from skuway.product.message import Message
from skuway.product.values import refusal

SORTED_CHARACTERS = 100

_Id = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
_Rank = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
_Text = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]


class Stretch(NamedTuple):
    """A part of the order that is one range of an index."""

    conditions: Sequence[Expression] = ()
    is_tie: bool = False
    """All its rows have the same key."""


class Order:
    """By one field, then by id. Pages go on from a row's key, so a late one is as quick."""

    def __init__(self, field: Field, expressions: Expressions, *, descending: bool) -> None:
        if not field.sortable:
            raise refusal(
                "bad_sort",
                field.code,
                Message("Products cannot be sorted by %(code)s.", code=field.code),
            )

        self.key, self._key_type = _sort_key(field, expressions)
        self.field = field
        self._is_unique = field.code == "sku"
        self._descending = descending

    def clauses(self, key: Expression, row_id: Expression, stretch: Stretch) -> list[Expression]:
        terms = [row_id] if stretch.is_tie else [key] if self._is_unique else [key, row_id]
        return [term.desc() if self._descending else term for term in terms]

    def cursor(self, key: object, row_id: int) -> str:
        return urlsafe_b64encode(msgspec.json.encode([key, row_id])).decode()

    def stretches(self, cursor: str | None) -> list[Stretch]:
        """Return the rows after a cursor: its equals, then the others.

        Asked apart, each is one range of an index, however many products share a key.
        """
        if cursor is None:
            return [Stretch()]

        try:
            kind = tuple[self._key_type, _Id]  # type: ignore[name-defined]
            value, row_id = msgspec.json.decode(urlsafe_b64decode(cursor), type=kind)
        except (ValueError, msgspec.DecodeError):
            raise refusal(
                "bad_cursor", "after", Message("This is no place in this list.")
            ) from None

        key = literal(value, self.key.type)
        others = Stretch([self._beyond(self.key, key)])
        equals = Stretch([self.key == key, self._beyond(products.c.id, row_id)], is_tie=True)
        return [others] if self._is_unique else [equals, others]

    def _beyond(self, term: Expression, value: object) -> Expression:
        return term < value if self._descending else term > value


def _sort_key(field: Field, expressions: Expressions) -> tuple[Expression, Any]:
    """Return an expression that is never NULL, and the type of its values."""
    value = expressions.value(field)
    is_column = expressions.column(field) is not None

    if field.code == "completeness" and is_column:
        return value, _Rank
    if field.kind in NUMBER_KINDS:
        return expressions.number_key(field), float
    if is_truth(field):
        return value, bool
    if field.kind is FieldKind.MOMENT:
        return value, datetime
    if field.kind is FieldKind.SELECT and field.code != "publication":
        return expressions.option_rank(field), _Rank
    if is_column:
        return value, _Text

    start = func.substr(func.coalesce(value, ""), 1, SORTED_CHARACTERS)
    return func.lower(start, type_=value.type), _Text
