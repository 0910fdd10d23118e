"""The shop side's periodic scan for changed products, for a hub that runs apart."""

from contextlib import suppress
from functools import partial
from io import BytesIO

from sqlalchemy import select, update

from skuway.exchange import Tree, open_tree
from skuway.exchange.category_requests import take_category_requests
from skuway.formats.shop_reports import (
    ID_LIST_ENDING,
    PATTERN,
    RESEND_REQUEST,
    IdList,
    report_name,
)
from skuway.importer.reports.sending import Reporter, reported, runs_apart
from skuway.magento.destination import (
    BATCH,
    BATCHES_PER_TURN,
    SWEEP,
    Destination,
    Look,
    id_ranges,
    open_destination,
)
from skuway.product.encoding import to_json
from skuway.product.structure import Structure
from skuway.runtime.jobs.scans import scan, wake_scan
from skuway.runtime.sharing.looks import store_look, stored_look
from skuway.runtime.sharing.own_writes import skus_with_own_writes
from skuway.runtime.sharing.restores import last_restore
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among

SCAN = "report-shop"

_UNREAD_REPORTS = 200
"""With this many reports unread, the hub is down, so the scan pauses."""


@scan(SCAN, every=lambda settings: settings.drift.follow_seconds, side="shop")
def report_shop(tenant: Tenant) -> None:
    if not runs_apart(tenant):
        return

    folder = tenant.settings.menzzo.reports_folder
    with open_destination(tenant.shop) as shop, open_tree(tenant.settings.exchange) as tree:
        for paths in take_category_requests(tree, folder):
            shop.create_categories(paths)
        structure = shop.read_structure()
        _publish_structure(tenant, tree, structure)
        if len(tree.files(folder, PATTERN)) >= _UNREAD_REPORTS:
            return

        look = stored_look(tenant, "shop", Look)
        if tree.entry(request := f"{folder}/{RESEND_REQUEST}") or _predates_restore(tenant, look):
            look = _start_full_look(tenant, shop, look)
            with suppress(FileNotFoundError):
                tree.remove(request)
        elif look is None or not (look.due or look.owes_id_list):
            look = shop.start_look(look, partial(_reported_ids, tenant), _not_indexed(tenant))

        reporter = Reporter(tenant, shop, structure, look)
        for _ in range(BATCHES_PER_TURN):
            ids = look.take(BATCH)
            skus = [*_reported_skus(tenant, ids), *shop.skus_by_id(ids).values()]
            if not (skus := skus or skus_with_own_writes(tenant, BATCH)) and not look.due:
                break
            for some in shop.split_by_size(skus):
                reporter.report_changed(some)
        else:
            wake_scan(tenant, SCAN)
        if look.owes_id_list and not look.due:
            _send_id_list(tenant, tree, look)
        store_look(tenant, "shop", look)


def _publish_structure(tenant: Tenant, tree: Tree, structure: Structure) -> None:
    content = to_json(structure)
    path, published = tenant.settings.menzzo.structure_file, BytesIO()
    if tree.entry(path):
        tree.download(path, published)
    if published.getvalue() != content:
        tree.upload(path, BytesIO(content), overwrite=True)


def _start_full_look(tenant: Tenant, shop: Destination, previous: Look | None) -> Look:
    look = shop.start_look(previous, partial(_reported_ids, tenant), everything=True)
    look.owes_id_list = True
    with tenant.database.write() as connection:
        connection.execute(update(reported).filter_by(tenant=tenant.name).values(digest=""))
        store_look(tenant, "shop", look)
    return look


def _predates_restore(tenant: Tenant, look: Look | None) -> bool:
    """A restored shop side has forgotten what it told the hub after the backup."""
    restore = last_restore(tenant)
    return restore is not None and (look is None or look.started_at < restore.restored_at)


def _send_id_list(tenant: Tenant, tree: Tree, look: Look) -> None:
    id_list = IdList(look.started_at, id_ranges(set(_reported_ids(tenant, 0))))
    path = f"{tenant.settings.menzzo.reports_folder}/{report_name(ID_LIST_ENDING)}"
    tree.upload(path, BytesIO(to_json(id_list)))
    look.owes_id_list = False


def _reported_ids(tenant: Tenant, above: int, up_to: int | None = None) -> list[int]:
    query = select(reported.c.magento_id).filter_by(tenant=tenant.name)
    if up_to is not None:
        query = query.where(reported.c.magento_id <= up_to)
    with tenant.database.read() as connection:
        return list(connection.scalars(query.where(reported.c.magento_id > above)))


def _reported_skus(tenant: Tenant, ids: list[int]) -> list[str]:
    query = select(reported.c.sku_key).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        return list(connection.scalars(query.where(among(reported.c.magento_id, ids))))


def _not_indexed(tenant: Tenant) -> list[int]:
    """Read these again: indexing a product changes none of its own rows."""
    query = select(reported.c.magento_id).filter_by(tenant=tenant.name, is_indexed=False)
    with tenant.database.read() as connection:
        return list(connection.scalars(query.limit(SWEEP)))
