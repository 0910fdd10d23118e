"""The next JSONL file's lines, from the oldest rows of the outbox."""

from typing import IO

from msgspec import Struct
from sqlalchemy import (
    and_,
    select,
)

from skuway.formats.jsonl import Publication, write_line
from skuway.hub.catalog.records import Product
from skuway.hub.catalog.rows import PRODUCT_COLUMNS, product_of
from skuway.hub.catalog.tables import outbox, products
from skuway.hub.completeness import Completeness
from skuway.hub.export.links import linked_keys
from skuway.hub.structure import current_structure
from skuway.product.change import Action, ProductChange
from skuway.product.one_time import with_only
from skuway.product.problem import Problem
from skuway.product.structure import Structure
from skuway.runtime.installation import Tenant

_FILE_BYTES = 64 * 1024 * 1024


class Draft(Struct):
    """What went into one file, by `sku_key`."""

    outbox_ids: list[int] = []
    dropped_ids: list[int] = []
    """Rows whose product is held, or has a later row that carries their change."""
    versions: dict[str, int] = {}
    warnings: dict[str, str] = {}
    links: dict[str, set[str]] = {}
    held: dict[tuple[str, int], Problem] = {}


def write_lines(tenant: Tenant, file: IO[bytes]) -> Draft:
    structure = current_structure(tenant)
    completeness = Completeness(tenant.settings.completeness, structure)
    same_product = and_(
        products.c.tenant == outbox.c.tenant, products.c.sku_key == outbox.c.sku_key
    )
    query = (
        select(*PRODUCT_COLUMNS, outbox.c.id, outbox.c.sku_key, outbox.c.version.label("due"))
        .join_from(outbox, products, same_product)
        .where(outbox.c.tenant == tenant.name, outbox.c.export.is_(None))
        .order_by(outbox.c.id)
        .limit(tenant.settings.menzzo.products_per_file)
    )

    draft = Draft()
    with tenant.database.read() as connection:
        for row in connection.execute(query):
            if row.due < row.version:
                draft.dropped_ids.append(row.id)
                continue

            product = product_of(row)
            if not product.deleted and (reason := completeness.reason_to_hold(product.document)):
                draft.dropped_ids.append(row.id)
                draft.held[row.sku_key, product.version] = reason
                continue

            file.write(write_line(_publication(product, structure)))
            draft.outbox_ids.append(row.id)
            draft.versions[row.sku_key] = product.version
            if product.problems:
                draft.warnings[row.sku_key] = " ".join(map(str, product.problems))
            if not product.deleted and (targets := linked_keys(product.document)):
                draft.links[row.sku_key] = targets
            if file.tell() > _FILE_BYTES:
                break
    return draft


def _publication(product: Product, structure: Structure) -> Publication:
    if product.deleted:
        return Publication(ProductChange(product.document.sku, Action.DELETE), product.version)

    change = with_only(_still_in_shop(product.document, structure), product.once)
    return Publication(change, product.version, product.once)


def _still_in_shop(document: ProductChange, structure: Structure) -> ProductChange:
    """What was deleted from the shop would have the product refused for ever."""
    known = structure.attributes
    for store, values in list(document.values.items()):
        if structure.store(store) is None:
            del document.values[store]
        elif not values.keys() <= known.keys():
            document.values[store] = {code: one for code, one in values.items() if code in known}

    if categories := document.categories:
        categories.put = [one for one in categories.put if structure.category(one.reference)]
        categories.remove = [one for one in categories.remove if structure.category(one.reference)]
    return document
