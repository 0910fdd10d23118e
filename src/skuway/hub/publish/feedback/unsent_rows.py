"""Logidav's receipts for rows that never went to the shop, such as refused or unchanged ones."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Row, bindparam, func, select, update

from skuway.exchange import Tree
from skuway.exchange.inbox import put_once
from skuway.formats.feedback import COLUMNS, Answer
from skuway.formats.spreadsheet import write_rows
from skuway.hub.catalog.records import Product, State
from skuway.hub.catalog.rows import BATCH, get_products, lock_catalog
from skuway.hub.catalog.structure import reaches_shop
from skuway.hub.catalog.writing import Catalog
from skuway.hub.publish.feedback.finished import ADDED, added_cells
from skuway.hub.receipts.foretelling import reason_to_hold_back
from skuway.hub.receipts.records import Status
from skuway.hub.receipts.tables import UNREPORTED, receipt_rows
from skuway.magento.destination import open_destination
from skuway.product.change import ADMIN, sku_key
from skuway.product.encoding import from_json
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.storage.installation import Tenant

_HEADER = [*COLUMNS[: COLUMNS.index("page_url")], *ADDED]
_ERROR_CHARACTERS = 4000

_REPORTED = (
    update(receipt_rows)
    .where(
        receipt_rows.c.job_id == bindparam("job"),
        receipt_rows.c.number == bindparam("row"),
        receipt_rows.c.sku_key == bindparam("key"),
        # A row that has gone on meanwhile is reported again.
        receipt_rows.c.is_waiting == bindparam("waited"),
    )
    .values(is_unreported=False)
)


def report_unsent_rows(tenant: Tenant, tree: Tree) -> None:
    """After a crash the same file is written again, and is known in `finished` by its content."""
    while rows := _next_rows(tenant):
        if cells := _Lines(Catalog(tenant), rows).cells():
            name = f"updated_job-{rows[0].job_id}_from-{rows[0].number}.csv"
            with TemporaryDirectory(prefix="skuway-") as folder:
                write_rows(path := Path(folder, name), _HEADER, cells)
                put_once(tree, path, f"{tenant.settings.logidav.folder}/finished", name)

        reported = [
            {"job": row.job_id, "row": row.number, "key": row.sku_key, "waited": row.is_waiting}
            for row in rows
        ]
        with tenant.database.write() as connection:
            lock_catalog(connection, tenant)
            connection.execute(_REPORTED, reported)


def _next_rows(tenant: Tenant) -> Sequence[Row[Any]]:
    unreported = (UNREPORTED, receipt_rows.c.tenant == tenant.name)
    oldest = select(func.min(receipt_rows.c.job_id)).where(*unreported)
    query = select(receipt_rows).where(*unreported).order_by(*receipt_rows.primary_key).limit(BATCH)
    with tenant.database.read() as connection:
        job_id = connection.scalar(oldest)
        return connection.execute(query.filter_by(job_id=job_id)).all() if job_id else []


class _Lines:
    def __init__(self, catalog: Catalog, rows: Sequence[Row[Any]]) -> None:
        self._catalog, self._tenant = catalog, catalog.tenant
        self._rows = [row for row in rows if row.sku]
        self._products = get_products(self._tenant, [row.sku for row in self._rows])
        self._images = self._main_images()

    def cells(self) -> list[list[object]]:
        lines = []
        for row in self._rows:
            product = self._products.get(row.sku_key)
            result, problems = self._outcome(row, product)
            # Without an id it would pass for a refusal, and the shop's own answer is to come.
            is_being_created = product and product.pending and not product.magento_id
            if not (result == Result.UNCHANGED and is_being_created):
                lines.append(self._line(row, product, result, problems))
        return lines

    def _outcome(self, row: Row[Any], product: Product | None) -> tuple[str, list[Problem]]:
        problems = from_json(row.problems or "[]", list[Problem])
        if row.is_waiting:
            return Status.WAITING, problems
        if row.result == Result.REFUSED:
            return Result.REFUSED, problems
        if reason := reason_to_hold_back(product, self._catalog.completeness):
            return Status.HELD, [*problems, reason]
        if any(one.code.startswith("guard_") for one in problems):
            return Status.HELD, problems
        if product and product.state is State.REFUSED and not product.magento_id:
            return Result.REFUSED, product.problems
        return Result.UNCHANGED, problems

    def _line(
        self, row: Row[Any], product: Product | None, result: str, problems: list[Problem]
    ) -> list[object]:
        error = " ".join(str(replace(one, sku=None, origin=None)) for one in problems)
        outcome = [result, error[:_ERROR_CHARACTERS]]
        in_shop = product.in_shop if product and product.magento_id else None
        if product is None or in_shop is None:
            return [row.sku, *[""] * 6, *outcome, *[""] * len(ADDED)]

        settings, values = self._tenant.settings, in_shop.values.get(ADMIN, {})
        url, image, coefficient = added_cells(
            Answer(row.sku, product.magento_id),
            product,
            self._catalog.structure,
            settings.logidav.delivery_coefficient_attribute,
        )
        return [
            in_shop.sku,
            product.magento_id,
            values.get(settings.menzzo.feed_id_attribute or ""),
            "in stock" if in_shop.stock.get("is_in_stock") else "out of stock",
            values.get(settings.menzzo.shipping_amount_attribute or ""),
            in_shop.type_id,
            # It answers no version.
            None,
            *outcome,
            product.url or url,
            self._images.get(row.sku_key, image),
            coefficient,
        ]

    def _main_images(self) -> dict[str, str]:
        """The hub knows the images that it has sent by their content, not by their address."""
        skus = [one.document.sku for one in self._products.values() if one.document.images]
        if not (skus and reaches_shop(self._tenant)):
            return {}

        structure = self._catalog.structure
        store = max(structure.stores, key=lambda one: one.is_default)
        with open_destination(self._tenant.shop) as shop:
            return {
                sku_key(one.change.sku): f"{store.media_url}catalog/product{path}"
                for one in shop.read_products(
                    structure, skus, attributes=["image"], aspects={"values"}
                )
                if (path := one.change.values.get(ADMIN, {}).get("image"))
                not in (None, "no_selection")
            }
