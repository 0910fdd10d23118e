"""The grid's search and filters, for products as they are read from the shop.

Each batch goes into a table like the catalog's, in memory, so that one SQL serves both.
"""

from collections.abc import Iterable, Iterator

from sqlalchemy import create_engine, delete, insert, select

from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.records import Product, State
from skuway.hub.catalog.rows import batches, product_row
from skuway.hub.catalog.search.expressions import Expressions
from skuway.hub.catalog.search.fields import HUB_ONLY
from skuway.hub.catalog.search.filters import Filters
from skuway.hub.catalog.search.finder import Selection, has_sku, known_store
from skuway.hub.catalog.search.words import Words
from skuway.hub.catalog.tables import products
from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.values import refusal
from skuway.runtime.settings.completeness import CompletenessSettings
from skuway.runtime.tables import now


class ShopFilter:
    """Making one checks the selection, and raises Refused for what is wrong with it."""

    def __init__(self, structure: Structure, selection: Selection) -> None:
        store = known_store(structure, selection.store)
        filters = Filters(structure, Expressions("", store, is_sqlite=True))
        for field, _, _ in map(filters.parse, selection.filters):
            if field.code in HUB_ONLY:
                cause = Message("Only the hub's products can be filtered by this.")
                raise refusal("bad_filter", field.code, cause)

        self._structure = structure
        self._conditions = [
            *map(filters.condition, selection.filters),
            *Words(selection.search, is_sqlite=True).found_in(),
        ]
        if selection.except_skus:
            self._conditions.append(~has_sku(selection.except_skus))

    def matching(self, read: Iterable[ProductChange]) -> Iterator[ProductChange]:
        if not self._conditions:
            yield from read
            return

        default_set = self._structure.default_attribute_set_id
        completeness = Completeness(CompletenessSettings(), self._structure)
        matches = select(products.c.id).where(*self._conditions).order_by(products.c.id)

        engine = create_engine("sqlite://")
        try:
            with engine.begin() as connection:
                products.create(connection)
                for batch in batches(read):
                    rows = [
                        product_row(Product(one, 0, State.LIVE), default_set, completeness)
                        # A damaged shop may hold one SKU twice.
                        | {"id": place, "tenant": str(place), "updated_at": now()}
                        for place, one in enumerate(batch)
                    ]
                    connection.execute(insert(products), rows)
                    yield from (batch[place] for place in connection.scalars(matches).all())
                    connection.execute(delete(products))
        finally:
            engine.dispose()
