"""Websites and categories."""

from functools import cache, partial

from skuway.product.change import (
    Category,
    Members,
    ProductChange,
    Reference,
)
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.validation.amounts import optional_count
from skuway.product.validation.categories import CategoryPaths
from skuway.product.values import (
    choices,
    refusal,
    shown,
)


class PlaceNames:
    """Turns names into ids, each once: a catalog has few websites and categories."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._website_id = cache(partial(website_id, structure, field="websites"))
        self._category_id = cache(CategoryPaths(structure).id)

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
    raise refusal(
        "unknown_website",
        field,
        Message("%(reference)s is not a website.", reference=shown(reference)),
        remedy,
    )
