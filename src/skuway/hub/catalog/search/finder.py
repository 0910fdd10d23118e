"""The products that a selection matches."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Row, Select, func, select

from skuway.hub.catalog.records import Product
from skuway.hub.catalog.rows import PRODUCT_COLUMNS, all_products, product_of
from skuway.hub.catalog.search.expressions import BY_SUPPLIER, Expression, Expressions
from skuway.hub.catalog.search.fields import known_field
from skuway.hub.catalog.search.filters import Filters
from skuway.hub.catalog.search.order import Order, Stretch
from skuway.hub.catalog.search.words import Words
from skuway.hub.catalog.structure import current_structure
from skuway.hub.catalog.tables import products, proposals, source_products
from skuway.product import values
from skuway.product.change import ADMIN, sku_key
from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.runtime.storage.installation import Tenant

GLANCE = 4000
"""So many rows are first read in order. Common words and values fill a page from those."""


class Selection(Struct, frozen=True, omit_defaults=True):
    """Which products. All its parts must hold; with none, it is the whole catalog."""

    search: str = ""
    filters: Sequence[str] = ()
    """Such as `price>=100`; see `skuway.hub.catalog.search.filters`."""
    store: str = ADMIN
    """The store view whose values the filters test."""
    skus: Sequence[str] | None = None
    except_skus: Sequence[str] = ()


class Found(Struct):
    product: Product
    updated_at: datetime
    completeness: int
    has_suggestions: bool
    suppliers: dict[str, bool] = {}
    """Those that have delivered it, and whether it is missing from their last delivery."""


class Page(Struct):
    found: list[Found]
    next: str | None
    """Gives the following page as `after`. None on the last one."""


class Finder:
    """Making one checks the selection, and raises Refused for what is wrong with it."""

    def __init__(self, tenant: Tenant, selection: Selection) -> None:
        self.structure = current_structure(tenant)
        self.store = known_store(self.structure, selection.store)

        is_sqlite = tenant.database.is_sqlite
        self._tenant = tenant
        self._skus = selection.skus
        self._words = Words(selection.search, is_sqlite=is_sqlite)
        self._expressions = Expressions(tenant.name, self.store, is_sqlite=is_sqlite)

        filters = Filters(self.structure, self._expressions)
        self.fields = filters.fields
        self._conditions: list[Expression] = [~products.c.deleted]
        if selection.except_skus:
            self._conditions.append(~has_sku(selection.except_skus))

        self._on_column: dict[str, list[Expression]] = {}
        """By field, those of the conditions whose products an index finds."""
        for written in selection.filters:
            field, sign, text = filters.parse(written)
            self._conditions.append(filters.condition(written))
            if text and sign != "!=" and self._expressions.has_index(field):
                self._on_column.setdefault(field.code, []).append(self._conditions[-1])

    def count(self) -> int:
        with self._tenant.database.read() as connection:
            return int(connection.execute(self._matching(func.count())).scalar_one())

    def skus(self) -> Iterator[str]:
        """Yield the SKUs that match at this moment, in no order."""
        with self._tenant.database.read() as connection:
            query = self._matching(products.c.sku).execution_options(yield_per=5000)
            yield from connection.scalars(query)

    def products(self) -> Iterator[list[Product]]:
        """Yield the matching products in batches, by SKU, holding no connection in between."""
        named = [] if self._skus is None else [has_sku(self._skus)]
        return all_products(self._tenant, *self._conditions, *self._words.found_in(), *named)

    def page(self, sort: str = "sku", after: str | None = None, limit: int = 100) -> Page:
        """`sort` is a field's code, with `-` before it for the largest first."""
        field = known_field(self.fields, self.structure, sort.removeprefix("-"))
        order = Order(field, self._expressions, descending=sort.startswith("-"))

        with self._tenant.database.read() as connection:
            places: list[Row[Any]] = []
            for stretch in order.stretches(after):
                if len(places) <= limit:
                    places += self._first(connection, order, stretch, limit + 1 - len(places))
            found = self._read(connection, [place.id for place in places[:limit]])

        last = places[limit - 1] if len(places) > limit else None
        return Page(found, order.cursor(last.key, last.id) if last else None)

    def _first(
        self, connection: Connection, order: Order, stretch: Stretch, count: int
    ) -> Sequence[Any]:
        """Return the ids and keys of the first matches in a stretch of the order."""
        place = (products.c.id, order.key.label("key"))
        in_order = order.clauses(order.key, products.c.id, stretch)

        def first_of(rows: Any, *conditions: Expression) -> Sequence[Row[Any]]:
            query = select(rows.c.id, rows.c.key).where(*conditions).limit(count)
            return connection.execute(
                query.order_by(*order.clauses(rows.c.key, rows.c.id, stretch))
            ).all()

        # Without statistics, SQLite cannot choose between the order's index and a filter's.
        must_choose = self._tenant.database.is_sqlite and self._on_column.keys() - {
            order.field.code
        }
        if self._skus is None and must_choose:
            ids = select(products.c.id).filter_by(tenant=self._tenant.name).correlate(None)
            ids = ids.where(~products.c.deleted, *stretch.conditions).order_by(*in_order)
            glanced = self._among(ids.limit(GLANCE), *place).where(*self._words.found_in())
            places = first_of(glanced.cte().prefix_with("MATERIALIZED"))
            if len(places) == count or not connection.scalar(ids.offset(GLANCE).limit(1)):
                return places
        elif self._skus is None:
            # A tie's key has passed the filters on it, whose range SQLite would walk instead.
            passed = self._on_column.get(order.field.code, []) if stretch.is_tie else []
            rest = [one for one in self._conditions if not any(one is same for same in passed)]
            ahead = select(*place).where(products.c.tenant == self._tenant.name)
            ahead = ahead.where(*stretch.conditions, *rest).order_by(*in_order)
            if not self._words.can_use_index:
                return connection.execute(ahead.where(*self._words.found_in()).limit(count)).all()

            glance = ahead.add_columns(products.c.search_text).limit(GLANCE).subquery()
            places = first_of(glance, *self._words.found_in(glance.c.search_text))
            if len(places) == count:
                return places

        # The matches are few or far away: find them all first, and sort those.
        return first_of(
            self._matching(*place).where(*stretch.conditions).cte().prefix_with("MATERIALIZED")
        )

    def _matching(self, *columns: Any) -> Select[Any]:
        if self._skus is not None:
            named = select(products.c.id).filter_by(tenant=self._tenant.name)
            query = self._among(named.where(has_sku(self._skus)).correlate(None), *columns)
        elif self._words.can_use_index:
            query = self._among(self._words.candidates(), *columns)
        else:
            query = self._of_tenant(*columns)
        return query.where(*self._words.found_in())

    def _of_tenant(self, *columns: Any) -> Select[Any]:
        return select(*columns).where(products.c.tenant == self._tenant.name, *self._conditions)

    def _among(self, ids: Any, *columns: Any) -> Select[Any]:
        # SQLite takes any tenant for a few rows, and would read them all rather than these ids.
        tenant = products.c.tenant + "" if self._tenant.database.is_sqlite else products.c.tenant
        conditions = (products.c.id.in_(ids), tenant == self._tenant.name, *self._conditions)
        return select(*columns).where(*conditions)

    def _read(self, connection: Connection, ids: list[int]) -> list[Found]:
        extra = products.c["id", "sku_key", "updated_at", "completeness", "store_completeness"]
        query = select(*PRODUCT_COLUMNS, *extra).where(products.c.id.in_(ids))
        rows = {row.id: row for row in connection.execute(query)}

        waiting = select(proposals.c.sku_key, proposals.c.is_held).filter_by(
            tenant=self._tenant.name
        )
        waiting = waiting.where(proposals.c.sku_key.in_([row.sku_key for row in rows.values()]))
        suggested = {key for key, is_held in connection.execute(waiting) if not is_held}
        found = {row.sku_key: self._found(row, suggested) for row in rows.values()}

        delivered = select(*source_products.c["sku_key", "source", "missing_since"])
        delivered = delivered.filter_by(tenant=self._tenant.name).where(BY_SUPPLIER)
        for one in connection.execute(delivered.where(source_products.c.sku_key.in_(found))):
            found[one.sku_key].suppliers[one.source] = one.missing_since is not None
        return [found[rows[row_id].sku_key] for row_id in ids]

    def _found(self, row: Row[Any], suggested: set[str]) -> Found:
        by_store = from_json(row.store_completeness, dict[str, int])
        completeness = by_store.get(self.store, row.completeness)
        return Found(product_of(row), row.updated_at, completeness, row.sku_key in suggested)


def has_sku(skus: Sequence[str]) -> Expression:
    return products.c.sku_key.in_([sku_key(sku) for sku in skus if "\0" not in sku])


def known_store(structure: Structure, code: str) -> str:
    if store := structure.store(code):
        return store.code

    cause = Message("The shop has no store %(code)s.", code=values.shown(code))
    remedy = values.choices([store.code for store in structure.stores])
    raise values.refusal("unknown_store", "store", cause, remedy)
