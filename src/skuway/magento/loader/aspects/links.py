"""Related products, up-sells, cross-sells, and the members of a grouped product."""

from decimal import Decimal

from skuway.magento.database.connection import Row
from skuway.magento.loader.batch import Batch, PendingProduct, existing_ids
from skuway.magento.loader.references import References
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec, merged
from skuway.product.change import Link, Members, Reference
from skuway.product.message import Message
from skuway.product.skus import shop_key
from skuway.product.values import shown, shown_number

TYPES = {"related": 1, "associated": 3, "upsell": 4, "crosssell": 5}
GROUPED = TYPES["associated"]

LINKS = TableSpec(
    "catalog_product_link", "link_id", "product_id", ("link_type_id", "linked_product_id")
)
POSITIONS, QUANTITIES = (
    TableSpec(table, "value_id", "link_id", ("product_link_attribute_id",), ("value",))
    for table in ("catalog_product_link_attribute_int", "catalog_product_link_attribute_decimal")
)


def write(batch: Batch, references: References) -> None:
    if products := [product for product in batch.products if product.change.links]:
        _Links(batch, references, products).write()


class _Links:
    """A product's links are held as {(type, target): (position, quantity)}."""

    def __init__(
        self, batch: Batch, references: References, products: list[PendingProduct]
    ) -> None:
        self._batch = batch
        self._references = references
        self._products = products
        self._links = OwnedRows(batch, LINKS, existing_ids(products))

        ids = [self._links.id(one.id, key) for one in products for key in self._links.of(one.id)]
        self._details = (OwnedRows(batch, POSITIONS, ids), OwnedRows(batch, QUANTITIES, ids))
        self._attribute_ids = {
            (type_id, code): id_
            for id_, type_id, code in batch.connection.rows(
                "SELECT product_link_attribute_id, link_type_id, product_link_attribute_code"
                " FROM {catalog_product_link_attribute}"
            )
        }

    def write(self) -> None:
        changed = {}
        for product in self._products:
            before = self._current(product)
            after = self._after(product, before)
            if after != before:
                self._links.set(product.id, dict.fromkeys(after, ()))
                changed[product.id] = after
        self._links.write(find_ids=True)

        for rows, code, index in zip(self._details, ("position", "qty"), (0, 1), strict=True):
            for product_id, links in changed.items():
                for key, fields in links.items():
                    self._set_detail(
                        rows, self._links.id(product_id, key), key, code, fields[index]
                    )
            rows.write()

    def _current(self, product: PendingProduct) -> RowsByKey:
        positions, quantities = self._details
        current: RowsByKey = {}
        for key in self._links.of(product.id):
            id_ = self._links.id(product.id, key)
            position = positions.of(id_).get((self._attribute_ids.get((key[0], "position")),))
            quantity = quantities.of(id_).get((self._attribute_ids.get((key[0], "qty")),))
            current[key] = (position[0] if position else None, quantity[0] if quantity else None)
        return current

    def _after(self, product: PendingProduct, current: RowsByKey) -> RowsByKey:
        absent = {
            link.sku: kind
            for kind, members in product.change.links.items()
            for link in members.put
            if not self._references.id(link.sku)
        }
        awaited = frozenset(filter(self._batch.may_wait_for, map(shop_key, absent)))
        # Two new products may link to each other, so a product never waits whole for a link.
        if awaited:
            product.awaited_links = awaited
        else:
            for sku, kind in absent.items():
                cause = Message(
                    "The shop has no product with the SKU %(sku)s, so it is not linked.",
                    sku=shown(sku),
                )
                product.warn(
                    "unknown_link", kind, cause, Message("Import that product, then this again.")
                )

        after = current.copy()
        for kind, members in product.change.links.items():
            if not product.awaited_links or kind == "associated":
                before = {key: row for key, row in current.items() if key[0] == TYPES[kind]}
                wanted = self._merged(TYPES[kind], before, members)
                if wanted != before:
                    self._batch.note(product, kind, before, wanted, self._in_words)
                    after = {key: row for key, row in after.items() if key not in before} | wanted
        return after

    def _merged(self, type_id: int, current: RowsByKey, members: Members[Link]) -> RowsByKey:
        put: RowsByKey = {}
        for index, link in enumerate(members.put, 1):
            if target := self._references.id(link.sku):
                position, quantity = current.get((type_id, target), (None, None))
                if type_id == GROUPED:
                    position = index
                    quantity = link.quantity if link.quantity is not None else quantity
                    if (type_id, target) not in current:
                        quantity = quantity or Decimal(0)
                put[type_id, target] = (
                    position if link.position is None else link.position,
                    quantity,
                )

        remove = [(type_id, self._references.id(link.sku)) for link in members.remove]
        return merged(current, members, put, remove)

    def _set_detail(
        self, rows: OwnedRows, link_id: int, key: Row, code: str, value: object
    ) -> None:
        attribute_id = self._attribute_ids.get((key[0], code))
        if attribute_id and value is not None:
            rows.set(link_id, rows.of(link_id) | {(attribute_id,): (value,)})

    def _in_words(self, links: RowsByKey) -> list[Reference]:
        skus = self._references.skus([target for _, target in links])
        return [
            skus[target]
            + (f" × {shown_number(quantity)}" if quantity else "")
            + (f" (position {position})" if position else "")
            for (_, target), (position, quantity) in sorted(
                links.items(), key=lambda link: link[1][0] or 0
            )
        ]
