"""Attribute values: the five tables that hold most of a product."""

from collections import defaultdict
from decimal import Decimal
from itertools import filterfalse

from skuway.magento.database.connection import Row
from skuway.magento.loader.aspects.url_keys import URL_ATTRIBUTES
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.loader.draft import Place, Stored
from skuway.magento.schema import VALUE_TYPES
from skuway.product.change import Value
from skuway.product.message import Message
from skuway.product.outcome import Difference
from skuway.product.structure import Attribute, Structure
from skuway.product.validation.prices import ORDERED_PAIRS
from skuway.product.values import refusal, shown
from skuway.product.wording import option_label

_COLUMNS = ("entity_id", "attribute_id", "store_id", "value")


def read(batch: Batch) -> None:
    """Read the rows that the batch may overwrite, and those that its URLs and images rest on."""
    products = {product.id: product for product in batch.products if product.entity}
    if not products:
        return

    stored = {id_: product.stored for id_, product in products.items()}
    for backend, attribute_ids in _needed(batch.structure, list(products.values())).items():
        # `+ 0` keeps the server from planning a range for each pair of product and attribute.
        rows = batch.connection.rows(
            "SELECT entity_id, attribute_id, store_id, value, value_id"
            f" FROM {{catalog_product_entity_{backend} by entity_id}}"
            " WHERE entity_id IN ? AND attribute_id + 0 IN ?",
            list(products),
            attribute_ids,
        )
        batch.value_rows += rows
        for entity_id, attribute_id, store_id, value, _ in rows:
            stored[entity_id][attribute_id, store_id] = value

    # Most values of most files are what the shop has, and no later step need look at those.
    for product in products.values():
        if not product.starts_afresh:
            held = product.stored.items()
            product.values = dict(filterfalse(held.__contains__, product.values.items()))


def refuse_duplicates(batch: Batch) -> None:
    """Refuse a value of a unique attribute, such as a barcode, that another product has."""
    for attribute in batch.structure.attributes.values():
        if attribute.unique and attribute.backend in VALUE_TYPES:
            _refuse_duplicates(batch, attribute)


def write(batch: Batch) -> None:
    attributes = {one.id: one for one in batch.structure.attributes.values()}
    inserts: dict[str, list[Row]] = defaultdict(list)
    updates: dict[str, list[Row]] = defaultdict(list)
    deletes: dict[str, list[int]] = defaultdict(list)

    updated = {product.id for product in batch.products if product.values}
    row_ids = {row[:3]: row[4] for row in batch.value_rows if row[0] in updated}

    for product in batch.products:
        stored, changed, id_ = product.stored, product.changed_values, product.id
        for place, value in product.values.items():
            attribute = attributes[place[0]]
            if place not in stored:
                if value is None:
                    continue
                inserts[attribute.backend].append((id_, *place, value))
            elif _means_the_same(attribute, place, stored[place], value):
                continue
            elif value is None:
                deletes[attribute.backend].append(row_ids[id_, *place])
            else:
                updates[attribute.backend].append((row_ids[id_, *place], id_, *place, value))
            changed.append(place)

        if changed:
            _note(batch, attributes, product)

    for backend in VALUE_TYPES:
        table = f"catalog_product_entity_{backend}"
        batch.delete(table, "value_id", deletes[backend])
        batch.insert(table, ("value_id", *_COLUMNS), updates[backend], update=("value",))
        batch.insert(table, _COLUMNS, inserts[backend])


def _needed(structure: Structure, products: list[PendingProduct]) -> dict[str, list[int]]:
    ids = {place[0] for place in set().union(*(product.values for product in products))}
    ids.update(one[0] for product in products for one in product.draft.shared)
    codes: set[str] = set()
    for pair in ORDERED_PAIRS:
        if any(one.id in ids for one in map(structure.attributes.get, pair) if one):
            codes.update(pair)
    if any(product.affects_urls for product in products):
        codes.update(URL_ATTRIBUTES)
    if any(product.type_id == "bundle" for product in products):
        codes.add("price_type")
    if any(product.type_id == "downloadable" for product in products):
        codes.add("links_exist")
    if any(product.change.images is not None for product in products):
        roles = [code for code, one in structure.attributes.items() if one.input == "media_image"]
        codes.update(roles, (f"{role}_label" for role in roles))
    everything = any(product.starts_afresh for product in products)

    needed = defaultdict(list)
    for code, attribute in structure.attributes.items():
        if attribute.backend in VALUE_TYPES and (
            everything or attribute.id in ids or code in codes
        ):
            needed[attribute.backend].append(attribute.id)
    return needed


def _means_the_same(attribute: Attribute, place: Place, stored: Stored, value: Stored) -> bool:
    if value is None:
        # In a store view, even an empty row hides the default.
        return place[1] == 0 and stored in (None, "", "no_selection")
    if attribute.input == "multiselect":
        return set(str(stored).split(",")) == set(str(value).split(","))
    if attribute.input == "date":
        # Magento leaves a time of day on some plain dates.
        return str(stored)[:10] == str(value)[:10]
    return stored == value


def _note(batch: Batch, attributes: dict[int, Attribute], product: PendingProduct) -> None:
    product.changed.add("values")
    if product.type_id == "downloadable" and any(
        attributes[id_].code == "links_purchased_separately" for id_, _ in product.changed_values
    ):
        product.changed.add("links_purchased_separately")
    if not batch.is_dry:
        return

    for place in product.changed_values:
        attribute = attributes[place[0]]
        store = batch.structure.store(place[1]) if place[1] else None
        product.differences.append(
            Difference(
                attribute.code,
                _in_words(attribute, product.stored.get(place)),
                _in_words(attribute, product.values[place]),
                store.code if store else None,
            )
        )


def _in_words(attribute: Attribute, stored: Stored) -> Value:
    if stored is None:
        return None
    if isinstance(stored, Decimal):
        return Decimal(f"{stored.normalize():f}")
    if attribute.backend == "datetime":
        return f"{stored} UTC" if attribute.input == "datetime" else str(stored)[:10]
    if attribute.input == "multiselect" and attribute.options:
        return [option_label(attribute, part) for part in str(stored).split(",")]
    words: Value = option_label(attribute, stored)
    return words


def _refuse_duplicates(batch: Batch, attribute: Attribute) -> None:
    place = (attribute.id, 0)
    claims = {
        product: value
        for product in batch.products
        if (value := product.values.get(place)) is not None and value != product.stored.get(place)
    }
    if not claims:
        return

    def folded(value: Stored) -> Stored:
        return value.lower() if isinstance(value, str) else value

    leaving = {product.id for product in (*claims, *batch.deleted)}
    owners = {
        folded(value): sku
        for id_, sku, value in batch.connection.rows(
            f"SELECT entity_id, sku, value FROM {{catalog_product_entity_{attribute.backend}}}"
            " JOIN {catalog_product_entity} USING (entity_id)"
            " WHERE attribute_id = ? AND store_id = 0 AND value IN ?",
            attribute.id,
            list(claims.values()),
        )
        if id_ not in leaving
    }
    for product, value in claims.items():
        owner = owners.setdefault(folded(value), product.sku)
        if owner != product.sku:
            cause = Message(
                '%(value)s must be unique, and the product "%(owner)s" has it.',
                value=shown(value),
                owner=owner,
            )
            batch.refuse(product, refusal("value_taken", attribute.code, cause).problem)
