"""A product's URL keys: given, kept, or made from its name."""

import hashlib

from skuway.magento.loader.batch import Product
from skuway.magento.loader.draft import Draft
from skuway.magento.slug import slug
from skuway.product.structure import Structure

URL_ATTRIBUTES = ("url_key", "url_path", "visibility", "name")
# Leaves room in a path of 255 characters for a SKU or a category's path.
LONGEST_MADE_KEY = 160


def claimed_keys(structure: Structure, draft: Draft) -> frozenset[str]:
    key_id = structure.attributes["url_key"].id
    values = draft.values
    keys = [key for store in structure.stores if (key := values.get((key_id, store.id)))]
    if not values.get((key_id, 0)) and (name := values.get((structure.attributes["name"].id, 0))):
        keys.append(name)
    return frozenset(slug(str(key)) for key in keys)


def may_move(structure: Structure, product: Product) -> bool:
    """Say whether a change names anything that the product's addresses depend on."""
    change = product.change
    if product.starts_afresh or change.websites is not None or change.categories is not None:
        return True
    ids = (structure.attributes["url_key"].id, structure.attributes["visibility"].id)
    return any(place[0] in ids for place in product.values)


def settle_keys(structure: Structure, product: Product) -> bool:
    """Spell the given keys as URL keys. Return whether the default one had to be made."""
    key_id = structure.attributes["url_key"].id
    for store in structure.stores:
        place = (key_id, store.id)
        given = product.values.get(place)
        # A key that the shop already has stays, however it is spelled.
        if given is not None and given != product.stored.get(place, (0, None))[1]:
            product.values[place] = slug(str(given)) or None

    default = (key_id, 0)
    is_wanted = product.starts_afresh or default in product.values
    if is_wanted and not product.values.get(default):
        product.values[default] = made_key(structure, product)
        return True
    return False


def made_key(structure: Structure, product: Product) -> str:
    name = product.value((structure.attributes["name"].id, 0))
    return slug(str(name or ""))[:LONGEST_MADE_KEY].rstrip("-") or sku_part(product)


def sku_part(product: Product) -> str:
    return slug(product.sku) or hashlib.sha256(product.sku.encode()).hexdigest()[:12]
