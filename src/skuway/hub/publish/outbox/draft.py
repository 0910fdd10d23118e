"""The next JSONL file's lines, from the oldest rows of the outbox."""

from typing import IO

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import and_, func, select

from skuway.formats.jsonl import Publication, write_line
from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.early_links import EarlyLinks, early_links_of
from skuway.hub.catalog.outbox_tables import exports
from skuway.hub.catalog.records import Product
from skuway.hub.catalog.rows import PRODUCT_COLUMNS, product_of
from skuway.hub.catalog.structure import current_structure
from skuway.hub.catalog.tables import outbox, products
from skuway.product.change import Action, Members, ProductChange
from skuway.product.fields import flatten, with_fields
from skuway.product.pending import for_existing
from skuway.product.problem import Problem
from skuway.product.structure import Structure
from skuway.runtime.storage.installation import Tenant

_FILE_BYTES = 64 * 1024 * 1024


class Draft(Struct):
    """What went into one file, by `sku_key`."""

    outbox_ids: list[int] = []
    dropped_ids: list[int] = []
    """Rows whose product is held, or has a later row that carries their change."""
    versions: dict[str, int] = {}
    warnings: dict[str, str] = {}
    links: dict[str, EarlyLinks] = {}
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

    if is_urgent := _has_urgent_rows_behind_a_load(tenant):
        query = query.where(outbox.c.is_urgent)

    draft = Draft()
    with tenant.database.read() as connection:
        for row in connection.execute(query):
            product = product_of(row) if row.due == row.published_version else None
            if product is None or not product.pending:
                draft.dropped_ids.append(row.id)
                continue

            if reason := completeness.reason_to_hold(product.present, product.in_shop):
                draft.dropped_ids.append(row.id)
                draft.held[row.sku_key, row.due] = reason
                continue

            file.write(write_line(replace(_publication(product, structure), is_urgent=is_urgent)))
            draft.outbox_ids.append(row.id)
            draft.versions[row.sku_key] = row.due
            if product.problems:
                draft.warnings[row.sku_key] = " ".join(map(str, product.problems))
            if links := early_links_of(product):
                draft.links[row.sku_key] = links
            if file.tell() > _FILE_BYTES:
                break
    return draft


def _has_urgent_rows_behind_a_load(tenant: Tenant) -> bool:
    unanswered = select(func.sum(exports.c.lines)).filter_by(tenant=tenant.name)
    urgent = select(outbox.c.id).filter_by(tenant=tenant.name, export=None, is_urgent=True)
    with tenant.database.read() as connection:
        is_behind = (connection.scalar(unanswered) or 0) >= tenant.settings.menzzo.products_per_file
        return is_behind and bool(connection.scalar(select(urgent.exists())))


def _publication(product: Product, structure: Structure) -> Publication:
    version, changes = product.published_version, product.pending_changes
    if product.deleted:
        return Publication(ProductChange(product.document.sku, Action.DELETE), version, changes)

    whole = product.document
    if product.in_shop is not None:
        unconfirmed = [one for one in changes if one.version > (product.live_version or 0)]
        named = {field for one in unconfirmed for field in flatten(for_existing(one.change))}
        fields = flatten(whole).items()
        kept = {
            name: one for name, one in fields if name in named or _goes_with_every_line(name, one)
        }
        whole = with_fields(whole, kept)
    for pending in changes:
        _without_deleted_structure(pending.change, structure)
    return Publication(_without_deleted_structure(whole, structure), version, changes)


def _goes_with_every_line(field: str, value: object) -> bool:
    """A receiver that applies whole lines must not write stock that the shop has sold since."""
    if field.startswith("stock.") or field == "product.sources":
        return False
    return not isinstance(value, Members) or bool(value.put)


def _without_deleted_structure(document: ProductChange, structure: Structure) -> ProductChange:
    """Drop stores, attributes and categories that no longer exist: the shop would refuse them."""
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
