"""A product's URL keys: given, kept, or made from its name."""

import hashlib

from skuway.magento.loader.batch import PendingProduct
from skuway.magento.loader.draft import Draft, Place
from skuway.product.slug import slug, url_key
from skuway.product.structure import Structure

URL_ATTRIBUTES = ("url_key", "url_path", "visibility", "name")
# Leaves room in a path of 255 characters for a SKU or a category's path.
LONGEST_MADE_KEY = 160


class UrlAttributes:
    """Where the values are that a product's URLs depend on."""

    def __init__(self, structure: Structure) -> None:
        def places(code: str) -> list[Place]:
            return [(structure.attributes[code].id, store.id) for store in structure.stores]

        self._keys = places("url_key")
        self._all = frozenset((*self._keys, *places("visibility")))
        self._default_key = (structure.attributes["url_key"].id, 0)
        self._name = (structure.attributes["name"].id, 0)

    def mark(self, draft: Draft) -> None:
        values, change = draft.values, draft.change
        draft.affects_urls = (
            change.websites is not None
            or change.categories is not None
            or not values.keys().isdisjoint(self._all)
        )
        if draft.affects_urls or self._name in values:
            keys = [slug(str(key)) for key in map(values.get, self._keys) if key]
            if not values.get(self._default_key) and values.get(self._name):
                keys.append(slug(str(values[self._name])))
            draft.url_keys = frozenset(keys)


def settle_keys(structure: Structure, product: PendingProduct) -> bool:
    """Spell the given keys as URL keys. Return whether the default one had to be made."""
    key_id = structure.attributes["url_key"].id
    for place, given in product.values.items():
        # A key that the shop already has stays, however it is spelled.
        if place[0] == key_id and given is not None:
            product.values[place] = url_key(str(given), product.stored.get(place)) or None

    default = (key_id, 0)
    is_wanted = product.starts_afresh or default in product.values
    if is_wanted and not product.values.get(default):
        product.values[default] = made_key(structure, product)
        return True
    return False


def made_key(structure: Structure, product: PendingProduct) -> str:
    name = product.value((structure.attributes["name"].id, 0))
    key = slug(str(name or ""))
    if len(key) > LONGEST_MADE_KEY:
        whole_words, _, _ = key[: LONGEST_MADE_KEY + 1].rpartition("-")
        key = whole_words or key[:LONGEST_MADE_KEY]
    return key or sku_part(product)


def sku_part(product: PendingProduct) -> str:
    return slug(product.sku) or hashlib.sha256(product.sku.encode()).hexdigest()[:12]
