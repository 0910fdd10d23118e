"""Websites and categories."""

from skuway.magento.loader.batch import Batch, PendingProduct, existing_ids
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec, merged
from skuway.product.change import Reference

WEBSITES = TableSpec("catalog_product_website", None, "product_id", ("website_id",))
CATEGORIES = TableSpec(
    "catalog_category_product", "entity_id", "product_id", ("category_id",), ("position",)
)


class Placement:
    """Where some products are, and where they will be."""

    def __init__(self, batch: Batch, products: list[PendingProduct]) -> None:
        self._batch = batch
        self.websites = OwnedRows(batch, WEBSITES, existing_ids(products))
        self.categories = OwnedRows(batch, CATEGORIES, existing_ids(products))
        self.websites_after = {product: self._websites_after(product) for product in products}
        self.categories_after = {product: self._categories_after(product) for product in products}

    def changes(self, product: PendingProduct) -> bool:
        return (
            self.websites_after[product].keys() != self.websites.of(product.id).keys()
            or self.categories_after[product].keys() != self.categories.of(product.id).keys()
        )

    def write(self) -> None:
        batch = self._batch
        for product in batch.products:
            if product not in self.websites_after:
                continue
            websites, categories = self.websites_after[product], self.categories_after[product]
            if self.websites.set(product.id, websites):
                before = self.websites.of(product.id)
                batch.note(product, "websites", before, websites, self._website_codes)
            if self.categories.set(product.id, categories):
                before = self.categories.of(product.id)
                batch.note(product, "categories", before, categories, self._category_paths)

        self.websites.write()
        self.categories.write()

    def _websites_after(self, product: PendingProduct) -> RowsByKey:
        current, members = self.websites.of(product.id), product.change.websites
        if members is None:
            joined = product.change.websites_if_new
            return current if product.entity else {(id_,): () for id_ in joined}
        put: RowsByKey = {(id_,): () for id_ in members.put}
        return merged(current, members, put, [(id_,) for id_ in members.remove])

    def _categories_after(self, product: PendingProduct) -> RowsByKey:
        current, members = self.categories.of(product.id), product.change.categories
        if members is None:
            return current

        put: RowsByKey = {}
        for category in members.put:
            key, position = (category.reference,), category.position
            put[key] = current.get(key, (0,)) if position is None else (position,)
        return merged(current, members, put, [(one.reference,) for one in members.remove])

    def _website_codes(self, rows: RowsByKey) -> list[Reference]:
        return [one.code for one in self._batch.structure.websites if (one.id,) in rows]

    def _category_paths(self, rows: RowsByKey) -> list[Reference]:
        return [
            "/".join(node.path) + (f" (position {position})" if position else "")
            for (id_,), (position,) in sorted(rows.items())
            if (node := self._batch.structure.category(id_))
        ]
