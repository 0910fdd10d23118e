"""Websites and categories."""

from functools import cache, partial

from skuway.magento.loader.amounts import optional_count
from skuway.magento.loader.batch import Batch, Product, existing_ids
from skuway.magento.loader.rows import Layout, OwnedRows, RowsByKey, merged
from skuway.product.change import Category, CategoryReference, Members, ProductChange, Reference
from skuway.product.structure import Structure
from skuway.product.values import choices, refusal, shown

WEBSITES = Layout("catalog_product_website", None, "product_id", ("website_id",))
CATEGORIES = Layout(
    "catalog_category_product", "entity_id", "product_id", ("category_id",), ("position",)
)


class PlaceNames:
    """Turns names into ids, each once: a catalog has few websites and categories."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._website_id = cache(partial(website_id, structure, field="websites"))
        self._category_id = cache(partial(_category_id, structure))

    def check(self, change: ProductChange) -> None:
        if (websites := change.websites) is not None:
            put, remove = self._website_ids(websites.put), self._website_ids(websites.remove)
            change.websites = Members(put, remove, websites.exact)
        elif change.websites_if_new:
            change.websites_if_new = self._website_ids(change.websites_if_new)

        if (categories := change.categories) is not None:
            known = [self._structure.category(one.reference) for one in categories.remove]
            change.categories = Members(
                list(map(self._category, categories.put)),
                [Category(node.id) for node in known if node],
                categories.exact,
            )

    def _website_ids(self, references: list[Reference]) -> list[Reference]:
        return list(filter(None, map(self._website_id, references)))

    def _category(self, category: Category) -> Category:
        position = optional_count("categories", category.position, signed=True)
        return Category(self._category_id(category.reference), position)


def website_id(structure: Structure, reference: Reference, field: str) -> int:
    if website := structure.website(reference):
        return website.id
    remedy = choices([website.code for website in structure.websites if website.id])
    raise refusal("unknown_website", field, f"{shown(reference)} is not a website.", remedy)


class Placement:
    """Where some products are, and where they will be."""

    def __init__(self, batch: Batch, products: list[Product]) -> None:
        self._batch = batch
        self.websites = OwnedRows(batch, WEBSITES, existing_ids(products))
        self.categories = OwnedRows(batch, CATEGORIES, existing_ids(products))
        self.websites_after = {product: self._websites_after(product) for product in products}
        self.categories_after = {product: self._categories_after(product) for product in products}

    def changes(self, product: Product) -> bool:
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

    def _websites_after(self, product: Product) -> RowsByKey:
        current, members = self.websites.of(product.id), product.change.websites
        if members is None:
            joined = product.change.websites_if_new
            return current if product.entity else {(id_,): () for id_ in joined}
        put: RowsByKey = {(id_,): () for id_ in members.put}
        return merged(current, members, put, [(id_,) for id_ in members.remove])

    def _categories_after(self, product: Product) -> RowsByKey:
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


def _category_id(structure: Structure, reference: CategoryReference) -> int:
    if node := structure.category(reference):
        return node.id
    if isinstance(reference, int):
        raise refusal("unknown_category", "categories", f"No category has the id {reference}.")
    raise refusal(
        "bad_category",
        "categories",
        f"The category {shown('/'.join(reference))} is not in the shop, and cannot be made.",
        "Give each step of the path a name, of at most 255 characters.",
    )
