"""The product table: finding and locking products, creating them, marking them as changed."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from skuway.magento.database.connection import Row, ShopBusy
from skuway.magento.loader.batch import Batch, PendingProduct, located, refused
from skuway.magento.loader.draft import Draft, Entity
from skuway.product.change import Action, sku_key
from skuway.product.counts import OUTDATED
from skuway.product.message import Message
from skuway.product.outcome import Difference, Outcome, Result
from skuway.product.problem import Problem
from skuway.product.skus import shop_key

_SELECT = "SELECT entity_id, sku, type_id, attribute_set_id FROM "
_BY_SKU = _SELECT + "{catalog_product_entity by sku} WHERE sku IN ?"
_BY_ID = _SELECT + "{catalog_product_entity by entity_id} WHERE entity_id IN ?"
_ABSENT = Message("The shop has no product with this SKU.")
_ALWAYS_WITH_OPTIONS = ("configurable", "bundle")
_OPTION_ASPECTS = {"type_id", "custom_options", "download_links", "links_purchased_separately"}


def find(batch: Batch, skus: Collection[str]) -> dict[str, Entity]:
    """Return products by key. Of two rows with one SKU, Magento uses the older, and so do we."""
    if not skus:
        return {}

    rows = [*batch.connection.rows(_BY_SKU, list(skus))]
    if batch.context.shop.is_sandbox and not all(sku.isascii() for sku in skus):
        # SQLite ignores the case of ASCII letters only, and no accents.
        statement = f"{_BY_SKU} OR sku GLOB '*[^ -~]*'"
        rows += batch.connection.rows(statement, list(map(shop_key, skus)))
    found = _by_key(rows)

    if batch.is_dry:
        for key in map(shop_key, skus):
            if simulated := batch.context.simulated.entities.get(key):
                found[key] = simulated
            elif key in batch.context.simulated.entities:
                found.pop(key, None)
    return found


def find_by_id(batch: Batch, ids: Collection[int]) -> dict[int, Entity]:
    rows = batch.connection.rows(_BY_ID, list(ids)) if ids else ()
    return {row[0]: Entity(*row) for row in rows}


def gather(batch: Batch, drafts: Sequence[Draft]) -> None:
    """Fill the batch with a product for each draft, under locks that keep other writers out."""
    found = find(batch, [draft.change.sku for draft in drafts])
    if not batch.is_dry and not batch.context.shop.is_sandbox:
        found = _lock(batch, drafts, found)

    renamed_to = _find_new_skus(batch, drafts)
    is_outdated = batch.context.options.outdated
    outdated = is_outdated([draft.change.sku for draft in drafts]) if is_outdated else ()

    for draft in drafts:
        change, entity = draft.change, found.get(draft.key)
        if outdated and sku_key(change.sku) in outdated:
            batch.settled.append(refused(change, [OUTDATED], entity))
        elif entity and entity.sku != change.sku and sku_key(entity.sku) != sku_key(change.sku):
            batch.settled.append(refused(change, [_too_alike(entity)], None))
        elif draft.new_key in renamed_to and renamed_to[draft.new_key] != entity:
            batch.settled.append(_not_renamed(draft, entity, renamed_to[draft.new_key]))
        elif entity is None and (change.must_exist or draft.new_key):
            batch.settled.append(
                refused(change, [unknown_sku(Message("Import the product first."))], None)
            )
        elif change.action is not Action.DELETE:
            batch.products.append(PendingProduct(draft, entity))
        elif entity:
            batch.deleted.append(PendingProduct(draft, entity))
        else:
            absent = Problem("unknown_sku", _ABSENT, field="sku", warning=True)
            problems = located(change, [*draft.warnings, absent])
            batch.settled.append(
                Outcome(change.sku, Result.UNCHANGED, origin=change.origin, problems=problems)
            )


def unknown_sku(remedy: str) -> Problem:
    return Problem("unknown_sku", _ABSENT, remedy, "sku")


def write(batch: Batch) -> None:
    """Create the new products, which gives them their ids, and change types and sets."""
    new = [product for product in batch.products if product.entity is None]
    batch.insert(
        "catalog_product_entity",
        ("sku", "type_id", "attribute_set_id", "has_options", "required_options"),
        [(one.sku, one.type_id, one.set_id, *_type_flags(one)) for one in new],
    )
    created = {} if batch.is_dry else find(batch, [product.sku for product in new])
    for product in new:
        simulated_ids = batch.context.simulated.ids
        product.id = next(simulated_ids) if batch.is_dry else created[product.draft.key].id

    moved = defaultdict(list)
    for product in batch.products:
        entity = product.entity
        if not entity or (entity.type_id, entity.set_id) != (product.type_id, product.set_id):
            _note_kind(batch, product)
            if entity:
                moved[product.type_id, product.set_id].append(product.id)
    _update(batch, "type_id = ?, attribute_set_id = ?", moved)


def write_option_flags(batch: Batch) -> None:
    if not batch.is_dry:
        _update(batch, "has_options = ?, required_options = ?", _option_flags(batch))


def mark_updated(batch: Batch) -> None:
    if ids := [product.id for product in batch.products if product.entity and product.changed]:
        _update(batch, "updated_at = CURRENT_TIMESTAMP", {(): ids})


def _lock(batch: Batch, drafts: Sequence[Draft], found: dict[str, Entity]) -> dict[str, Entity]:
    # The SKU column has no unique index, so only a named lock prevents a duplicate.
    connection = batch.connection
    if absent := [draft for draft in drafts if draft.key not in found]:
        connection.lock(*(f"sku {draft.key}" for draft in absent))
        found |= find(batch, [draft.change.sku for draft in absent])
    if not found:
        return found

    locked = _by_key(
        connection.rows(
            _BY_ID + connection.for_update,
            [entity.id for entity in found.values()],
        )
    )
    if locked.keys() != found.keys():
        raise ShopBusy(Message("Another writer keeps deleting or renaming these products."))
    return locked


def _find_new_skus(batch: Batch, drafts: Sequence[Draft]) -> dict[str, Entity]:
    """Return the products that already have a SKU which a draft renames to."""
    skus = [draft.change.new_sku for draft in drafts if draft.change.new_sku]
    if skus and not batch.is_dry:
        batch.connection.lock(*(f"sku {shop_key(sku)}" for sku in skus))
    return find(batch, skus)


def _not_renamed(draft: Draft, entity: Entity | None, holder: Entity) -> Outcome:
    change = draft.change
    if entity is None:
        # An earlier try has renamed it.
        return Outcome(change.sku, Result.UNCHANGED, holder.id, holder.type_id, change.origin)

    cause = Message('Another product has the SKU "%(sku)s".', sku=holder.sku)
    return refused(
        change, [Problem("sku_taken", cause, Message("Choose another SKU."), "sku")], entity
    )


def _by_key(rows: Sequence[Row]) -> dict[str, Entity]:
    return {shop_key(row[1]): Entity(*row) for row in sorted(rows, reverse=True)}


def _too_alike(entity: Entity) -> Problem:
    cause = Message(
        'The shop\'s database cannot tell this SKU from "%(sku)s": it ignores accents.',
        sku=entity.sku,
    )
    return Problem("sku_too_alike", cause, Message("Use that spelling, or another SKU."), "sku")


def _note_kind(batch: Batch, product: PendingProduct) -> None:
    entity = product.entity
    if not entity or entity.type_id != product.type_id:
        product.changed.add("type_id")
        if batch.is_dry:
            before = entity.type_id if entity else None
            product.differences.append(Difference("product_type", before, product.type_id))

    if not entity or entity.set_id != product.set_id:

        def name(set_id: int) -> str | None:
            found = batch.structure.attribute_set(set_id)
            return found.name if found else None

        batch.note(product, "attribute_set", entity.set_id if entity else 0, product.set_id, name)


def _type_flags(product: PendingProduct) -> tuple[int, int]:
    return (1, 1) if product.type_id in _ALWAYS_WITH_OPTIONS else (0, 0)


def _option_flags(batch: Batch) -> dict[Row, list[int]]:
    """Say which products ask the buyer to choose something, and which insist on it."""
    products = [
        product
        for product in batch.products
        if not _OPTION_ASPECTS.isdisjoint(product.changed)
        and (product.entity or product.change.custom_options or product.change.download_links)
    ]
    if not products:
        return {}

    ids = [product.id for product in products]
    required: dict[int, int] = dict(
        batch.connection.rows(
            "SELECT product_id, MAX(is_require) FROM {catalog_product_option}"
            " WHERE product_id IN ? GROUP BY product_id",
            ids,
        )
    )
    if separately := batch.structure.attribute("links_purchased_separately"):
        required.update(
            batch.connection.rows(
                "SELECT entity_id, 1 FROM {catalog_product_entity_int}"
                " JOIN {downloadable_link} ON product_id = entity_id"
                " WHERE entity_id IN ? AND attribute_id = ? AND value = 1",
                ids,
                separately.id,
            )
        )

    flags: dict[Row, list[int]] = defaultdict(list)
    for product in products:
        own = (int(product.id in required), required.get(product.id, 0))
        flags[max(own, _type_flags(product))].append(product.id)
    return flags


def _update(batch: Batch, assignments: str, ids_by_values: dict[Row, list[int]]) -> None:
    for values, ids in ids_by_values.items():
        statement = f"UPDATE {{catalog_product_entity}} SET {assignments} WHERE entity_id IN ?"
        batch.execute(statement, *values, ids)
