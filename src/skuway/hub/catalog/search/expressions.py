"""Each field as SQL. The default columns have indexed columns; the rest are in the document."""

from collections.abc import Collection
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Double, Text, case, cast, exists, func, literal, or_
from sqlalchemy.dialects.postgresql import JSONB

from skuway.hub.catalog.search.fields import NUMBER_KINDS, Field
from skuway.hub.catalog.tables import products
from skuway.product.change import ADMIN, Reference
from skuway.product.encoding import to_json
from skuway.product.pending import DISABLED
from skuway.product.structure import Scope

Expression: TypeAlias = ColumnElement[Any]

_COLUMNS = {
    "sku": products.c.sku_key,
    "publication": products.c.state,
    "updated_at": products.c.updated_at,
    "attribute_set_id": products.c.attribute_set_id,
    "type_id": products.c.type_id,
}
_DEFAULT_COLUMNS = {
    "name": products.c.name_key,
    "price": products.c.price,
    "status": products.c.is_enabled,
    "completeness": products.c.completeness,
}
_LISTS = {"category_ids": "categories", "website_ids": "websites"}


class Expressions:
    """The fields as one store view sees them: its own values, else the default ones."""

    def __init__(self, store: str, *, is_sqlite: bool) -> None:
        self._store = store
        self._is_sqlite = is_sqlite

    def column(self, field: Field) -> Expression | None:
        """Return the column that holds a field, if one does. Its text has no case or accents."""
        if field.code in _COLUMNS:
            return _COLUMNS[field.code]

        is_default = self._store == ADMIN or (field.is_attribute and field.scope is Scope.GLOBAL)
        return _DEFAULT_COLUMNS.get(field.code) if is_default else None

    def value(self, field: Field) -> Expression:
        """Return a number for a number, a truth for `status`, and text for the rest."""
        if (column := self.column(field)) is not None:
            return column
        if field.code == "completeness":
            own = cast(self._text_at(products.c.store_completeness, self._store), Double)
            return func.coalesce(own, products.c.completeness)

        text = self._attribute(field)
        if field.code == "status":
            return func.coalesce(text, "") != str(DISABLED)
        return cast(text, Double) if field.kind in NUMBER_KINDS else text

    def is_empty_list(self, field: Field) -> Expression:
        return func.coalesce(self._list(field), "[]") == "[]"

    def includes(self, field: Field, references: Collection[Reference]) -> Expression:
        """Test whether a list holds any of these."""
        members = func.coalesce(self._list(field), "[]")
        is_category = field.code == "category_ids"

        if self._is_sqlite:
            each = func.json_each(members).table_valued("value")
            member = func.json_extract(each.c.value, "$.reference") if is_category else each.c.value
            return exists().select_from(each).where(member.in_(references))

        wanted = [[{"reference": one} if is_category else one] for one in references]
        as_json = [cast(literal(to_json(one).decode()), JSONB) for one in wanted]
        return or_(*(cast(members, JSONB).contains(one) for one in as_json))

    def option_rank(self, field: Field) -> Expression:
        """Return the place of a select's option in the order of the labels; 0 for none."""
        options = sorted(field.options, key=lambda option: option.label.casefold())
        ranks = {str(option.value): rank for rank, option in enumerate(options, 1)}
        return case(ranks or {"": 0}, value=cast(self.value(field), Text), else_=0)

    def _list(self, field: Field) -> Expression:
        if field.code in _LISTS:
            return self._text_at(products.c.document, _LISTS[field.code], "put")
        return self._attribute(field)

    def _attribute(self, field: Field) -> Expression:
        default = self._text_at(products.c.document, "values", ADMIN, field.code)
        if self._store == ADMIN:
            return default

        own = self._text_at(products.c.document, "values", self._store, field.code)
        return func.coalesce(own, default)

    def _text_at(self, column: Expression, *path: str) -> Expression:
        if self._is_sqlite:
            steps = "".join(f'."{step}"' for step in path)
            return cast(func.json_extract(column, f"${steps}"), Text)

        # One NUL character in one product would fail the whole query.
        document = cast(func.replace(column, r"\u0000", r"\u0020"), JSONB)
        return func.jsonb_extract_path_text(document, *path, type_=Text)
