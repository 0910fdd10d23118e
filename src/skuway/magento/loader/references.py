"""The other products that a change names: link targets, and a parent's children."""

from collections.abc import Iterator

from skuway.magento.loader import entities
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.loader.draft import Entity
from skuway.product.change import ProductChange, Reference
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.skus import shop_key
from skuway.product.values import shown

CHILD_TYPES = ("simple", "virtual", "downloadable")
_NOTHING: frozenset[str] = frozenset()


def mentioned_keys(change: ProductChange) -> frozenset[str]:
    if not change.links and change.variants is None and change.bundle is None:
        return _NOTHING
    return frozenset(shop_key(one) for one in _mentions(change) if isinstance(one, str))


class References:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._naming = [
            product
            for product in batch.products
            if product.draft.mentions or product.change.variants
        ]
        named = {one for product in self._naming for one in _mentions(product.change)}
        self._by_key = entities.find(batch, [one for one in named if isinstance(one, str)])
        self._by_id = entities.find_by_id(batch, [one for one in named if isinstance(one, int)])
        self._deleted = {product.id for product in batch.deleted}
        self._here: dict[str, PendingProduct] = {}

    def find(self, reference: Reference) -> Entity | PendingProduct | None:
        """Return a product as it will be after this batch. A new one has no id until then."""
        if isinstance(reference, int):
            entity = self._by_id.get(reference)
            key = shop_key(entity.sku) if entity else ""
        else:
            key = shop_key(reference)
            entity = self._by_key.get(key)

        if key in self._here:
            return self._here[key]
        return None if entity is None or entity.id in self._deleted else entity

    def id(self, reference: Reference) -> int:
        """Return a product's id, or 0 if there is none."""
        found = self.find(reference)
        return found.id if found else 0

    def skus(self, ids: list[int]) -> dict[int, str]:
        """Name products for a dry run, also those that it would create."""
        stored = (*entities.find_by_id(self._batch, ids).values(), *self._by_key.values())
        return {one.id: one.sku for one in stored} | {
            one.id: one.sku for one in self._here.values()
        }

    def refuse_bad_children(self) -> None:
        """Take out the parents that name a child which is not there, or cannot be one."""
        if not self._naming:
            return

        self._here = {product.draft.key: product for product in self._batch.products}
        for product in self._naming:
            if product.draft.key in self._here:
                self._check_children(product)

    def _check_children(self, product: PendingProduct) -> None:
        absent = []
        for field, child in _children(product.change):
            found = self.find(child)
            if found is None:
                absent.append((field, child))
            elif found.type_id not in CHILD_TYPES:
                cause = Message(
                    'The child "%(sku)s" is a %(type_id)s product.',
                    sku=found.sku,
                    type_id=found.type_id,
                )
                remedy = Message("A child must be simple, virtual or downloadable.")
                self._batch.refuse(product, Problem("bad_child", cause, remedy, field))
                return

        if absent:
            field, child = absent[0]
            name = (
                Message("the id %(child)s", child=child)
                if isinstance(child, int)
                else Message("the SKU %(child)s", child=shown(child))
            )
            more = (
                Message(", nor %(count)s more of the children", count=len(absent) - 1)
                if absent[1:]
                else ""
            )
            cause = Message("The shop has no product with %(name)s%(more)s.", name=name, more=more)
            problem = self._refused_child(absent) or Problem(
                "unknown_child", cause, Message("Import the children too."), field
            )
            blockers = [shop_key(one) if isinstance(one, str) else "" for _, one in absent]
            self._batch.refuse(product, problem, blockers)

    def _refused_child(self, absent: list[tuple[str, Reference]]) -> Problem | None:
        for field, child in absent:
            if isinstance(child, str) and shop_key(child) in self._batch.context.refused_keys:
                cause = Message("Its child %(child)s was refused.", child=shown(child))
                remedy = Message("Correct the child, and import both again.")
                return Problem("unknown_child", cause, remedy, field)
        return None


def _children(change: ProductChange) -> Iterator[tuple[str, Reference]]:
    if change.variants:
        yield from (("variants", variant.product) for variant in change.variants.put)
    if change.bundle:
        for option in change.bundle.put:
            yield from (("bundle", selection.sku) for selection in option.selections)
    if grouped := change.links.get("associated"):
        yield from (("associated", link.sku) for link in grouped.put)


def _mentions(change: ProductChange) -> Iterator[Reference]:
    yield from (child for _, child in _children(change))
    if change.variants:
        yield from (variant.product for variant in change.variants.remove)
    for members in change.links.values():
        yield from (link.sku for link in (*members.put, *members.remove))
