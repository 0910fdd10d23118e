"""Each field as SQL. The default columns have indexed columns; the rest are in the document."""

from collections.abc import Collection
from typing import Any, TypeAlias

from sqlalchemy import (
    ColumnElement,
    Double,
    Text,
    case,
    cast,
    exists,
    func,
    literal,
    literal_column,
    or_,
    select,
)
from sqlalchemy.dialects.postgresql import JSONB

from skuway.hub.catalog.search import stock
from skuway.hub.catalog.search.fields import MISSING_FROM, NUMBER_KINDS, OF_SUPPLIERS, Field
from skuway.hub.catalog.tables import products, proposals, source_products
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
    "is_indexed": products.c.is_indexed,
    stock.QUANTITY: products.c.qty,
    stock.IN_STOCK: products.c.is_in_stock,
}
_DEFAULT_COLUMNS = {
    "name": products.c.name_key,
    "price": products.c.price,
    "status": products.c.is_enabled,
    "completeness": products.c.completeness,
}
_LISTS = {"category_ids": "categories", "website_ids": "websites"}
# Written out and not bound, since the indexes on price and quantity are on this very expression.
BELOW_ALL = literal_column("-1e15", Double)

_INDEXED = (
    *("price", stock.QUANTITY, "status", stock.IN_STOCK),
    *("publication", "completeness", "updated_at"),
)
_TRUTHS = ("status", "is_indexed", "has_suggestions", stock.IN_STOCK)

BY_SUPPLIER = source_products.c.source != "magento"
"""An upload in Magento's form is a person's work, and no supplier's."""


def is_truth(field: Field) -> bool:
    """Tell whether a field is always yes or no, where other yes/no fields may be empty."""
    return field.code in _TRUTHS and field.store is None


def _is_delivered(field: Field, by_whom: Expression) -> Expression:
    theirs = exists().where(
        source_products.c.tenant == products.c.tenant,
        source_products.c.sku_key == products.c.sku_key,
        by_whom,
    )
    is_missing = source_products.c.missing_since.is_not(None)
    return theirs.where(is_missing) if field.code == MISSING_FROM else theirs


class Expressions:
    """The fields as one store view sees them: its own values, else the default ones."""

    def __init__(self, tenant: str, store: str, *, is_sqlite: bool) -> None:
        self._tenant = tenant
        self._store = store
        self._is_sqlite = is_sqlite

    def column(self, field: Field) -> Expression | None:
        """Return the column that holds a field, if one does. Its text has no case or accents."""
        if field.code in _COLUMNS:
            return _COLUMNS[field.code]

        if field.store:
            return None
        is_default = self._store == ADMIN or (field.is_attribute and field.scope is Scope.GLOBAL)
        return _DEFAULT_COLUMNS.get(field.code) if is_default else None

    def has_index(self, field: Field) -> bool:
        """Tell whether an index finds the products that have a value, or a range of values."""
        return field.code in _INDEXED and self.column(field) is not None

    def number_key(self, field: Field) -> Expression:
        """Return a number as it is sorted and indexed: BELOW_ALL where there is none."""
        is_never_empty = field.code == "completeness"
        return self.value(field) if is_never_empty else func.coalesce(self.value(field), BELOW_ALL)

    def value(self, field: Field) -> Expression:
        """Return a number for a number, a boolean where `is_truth`, and text for the rest."""
        if (column := self.column(field)) is not None:
            return column
        if field.code == "completeness":
            own = cast(self._text_at(products.c.store_completeness, self._store), Double)
            return func.coalesce(own, products.c.completeness)

        if field.code == "has_suggestions":
            suggested = select(proposals.c.sku_key).filter_by(tenant=self._tenant, is_held=False)
            return products.c.sku_key.in_(suggested)

        text = self._stock(field) if field.stock_column else self._attribute(field)
        if is_truth(field):
            return func.coalesce(text, "") != str(DISABLED)
        return cast(text, Double) if field.kind in NUMBER_KINDS else text

    def is_empty_list(self, field: Field) -> Expression:
        if field.code == "not_for_sale":
            return products.c.not_for_sale == ""
        if field.code in OF_SUPPLIERS:
            return ~_is_delivered(field, BY_SUPPLIER)
        return func.coalesce(self._list(field), "[]") == "[]"

    def includes(self, field: Field, references: Collection[Reference]) -> Expression:
        """Test whether a list holds any of these."""
        if field.code == "not_for_sale":
            return or_(*(products.c.not_for_sale.contains(f",{one},") for one in references))
        if field.code in OF_SUPPLIERS:
            return _is_delivered(field, source_products.c.source.in_(references))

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

    def _stock(self, field: Field) -> Expression:
        column = str(field.stock_column)
        if field.source:
            return self._in_source(field.source, column)
        uses_config = self._text_at(products.c.document, "stock", f"use_config_{column}")
        return case((uses_config == "0", self._text_at(products.c.document, "stock", column)))

    def _in_source(self, source: str, column: str) -> Expression:
        items = func.coalesce(self._text_at(products.c.document, "sources", "put"), "[]")
        if self._is_sqlite:
            each = func.json_each(items).table_valued("value")
        else:
            each = func.jsonb_array_elements_text(cast(items, JSONB)).table_valued("value")

        if column == stock.QUANTITY:
            value = self._text_at(each.c.value, "quantity")
        else:
            is_out = self._text_at(each.c.value, "in_stock").in_(["0", "false"])
            value = case((is_out, "0"), else_="1")
        its_item = self._text_at(each.c.value, "source") == source
        return select(value).select_from(each).where(its_item).scalar_subquery()

    def _attribute(self, field: Field) -> Expression:
        if field.store:
            return self._text_at(products.c.document, "values", field.store, field.code)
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
