"""The one way in which products are written."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, insert

from skuway.hub.catalog.canonical import Canonical
from skuway.hub.catalog.conflicts import (
    Basis,
    can_write_the_rest,
    conflict_problem,
    conflicts_of,
    unseen_versions,
)
from skuway.hub.catalog.fields import unflatten, without
from skuway.hub.catalog.images import store_images
from skuway.hub.catalog.records import Cause, Product, Saved, Version
from skuway.hub.catalog.revision import refuse, revise, sent_again
from skuway.hub.catalog.rows import get_products, json_text, lock_catalog, product_row
from skuway.hub.catalog.tables import outbox, products, versions
from skuway.hub.catalog.waiting import note_newer
from skuway.hub.completeness import Completeness
from skuway.hub.structure import current_structure
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.product.structure import Structure
from skuway.runtime.database import upsert
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.scans import wake_scan
from skuway.runtime.tables import now

EXPORT_SCAN = "export"

InShop = Mapping[str, tuple[int, str | None]]
"""By `sku_key`, products' Magento ids and page URLs."""

_NO_BASIS = Basis()


class Catalog:
    """A tenant's catalog, under the shop's structure as it was when this was made.

    Give it batches of about a thousand changes. Each call is one transaction, or joins the
    caller's. A product's row, version and outbox row commit together; a bad product is
    refused alone; no difference writes nothing.
    """

    def __init__(self, tenant: Tenant, structure: Structure | None = None) -> None:
        self.tenant = tenant
        self.structure = structure or current_structure(tenant)
        self.completeness = Completeness(tenant.settings.completeness, self.structure)
        self._canonical = Canonical(self.structure)

    def save(
        self,
        changes: Iterable[ProductChange],
        cause: Cause,
        *,
        basis: Basis = _NO_BASIS,
        dry_run: bool = False,
    ) -> list[Saved]:
        """Check and write changes, in order, and publish them. Return a result for each."""
        checked = self.check(changes, dry_run=dry_run)
        return self.write(checked, cause, basis=basis, dry_run=dry_run)

    def check(
        self, changes: Iterable[ProductChange], *, dry_run: bool = False
    ) -> list[ProductChange]:
        """The slow half of `save`, which downloads images. Do it before opening a transaction."""
        checked = [self._canonical(change) for change in changes]
        good = [one for one in checked if all(problem.warning for problem in one.problems)]
        store_images(self.tenant, good, dry_run=dry_run)
        return checked

    def problems_of(self, change: ProductChange) -> list[Problem]:
        return self._canonical(change).problems

    def write(
        self,
        checked: Sequence[ProductChange],
        cause: Cause,
        *,
        basis: Basis = _NO_BASIS,
        dry_run: bool = False,
        older_than: Sequence[int | None] | None = None,
    ) -> list[Saved]:
        """The other half of `save`. For `older_than`, see `note_newer`."""
        if dry_run:
            return self._revise_all(checked, basis, live=False)

        with self.tenant.database.write() as connection:
            lock_catalog(connection, self.tenant)
            results = self._revise_all(checked, basis, live=False)
            self._store(connection, results, cause, publish=True)

            limits = older_than or [None] * len(checked)
            taken = [n for n, saved in enumerate(results) if saved.result is not Result.REFUSED]
            note_newer(
                connection, self.tenant, [checked[n] for n in taken], [limits[n] for n in taken]
            )
        return results

    def record_live(
        self, changes: Iterable[ProductChange], cause: Cause, in_shop: InShop
    ) -> list[Saved]:
        """Note what the shop already holds, and publish nothing.

        A value that could not be sent back is left out with a warning. A product with a
        change on its way to the shop is refused, since that change would be lost.
        """
        checked = [self._canonical(change) for change in changes]
        for change in checked:
            change.problems = [replace(one, warning=one.field != "sku") for one in change.problems]

        with self.tenant.database.write() as connection:
            lock_catalog(connection, self.tenant)
            results = self._revise_all(checked, _NO_BASIS, live=True)
            for saved in results:
                if saved.is_written and saved.product:
                    known = (saved.product.magento_id, saved.product.url)
                    place = in_shop.get(sku_key(saved.sku), known)
                    saved.product.magento_id, saved.product.url = (
                        (None, None) if saved.product.deleted else place
                    )
            self._store(connection, results, cause, publish=False)
        return results

    def send_again(
        self, skus: Collection[str], cause: Cause, *, with_stock: bool = False
    ) -> list[Saved]:
        """Publish products as they are, as a new version. `with_stock` suits one the shop lost."""
        with self.tenant.database.write() as connection:
            lock_catalog(connection, self.tenant)
            current = get_products(self.tenant, skus).values()
            results = [sent_again(product, with_stock=with_stock) for product in current]
            self._store(connection, results, cause, publish=True)
        return results

    def _revise_all(
        self, checked: Sequence[ProductChange], basis: Basis, *, live: bool
    ) -> list[Saved]:
        skus = {change.sku for change in checked if "\0" not in change.sku}
        current = get_products(self.tenant, skus)
        unseen = unseen_versions(self.tenant, basis, current)

        results = []
        for change in checked:
            key = sku_key(change.sku)
            saved = revise(current.get(key), change, live=live)
            if key in unseen:
                saved = _minding_conflicts(saved, current[key], change, unseen[key], basis)
            if saved.is_written and saved.product:
                current[key] = saved.product
            results.append(saved)
        return results

    def _store(
        self, connection: Connection, results: list[Saved], cause: Cause, *, publish: bool
    ) -> None:
        written = [(one, one.product) for one in results if one.is_written and one.product]
        if not written:
            return

        tenant, at = self.tenant.name, now()
        latest = {sku_key(saved.sku): product for saved, product in written}
        for product in latest.values():
            product.new_product_id = cause.new_product_id or product.new_product_id

        default_set = self.structure.default_attribute_set_id
        rows = [
            product_row(product, default_set, self.completeness)
            | {"tenant": tenant, "updated_at": at}
            for product in latest.values()
        ]
        upsert(connection, products, rows, key=["tenant", "sku_key"])

        shared = {
            "tenant": tenant,
            "at": at,
            "kind": cause.kind.value,
            "who": cause.who,
            "job_id": cause.job_id,
            "new_product_id": cause.new_product_id,
        }
        connection.execute(insert(versions), [shared | _version_row(*one) for one in written])

        if publish:
            due = [
                {"tenant": tenant, "sku_key": key, "version": product.version, "at": at}
                for key, product in latest.items()
            ]
            connection.execute(insert(outbox), due)
            wake_scan(self.tenant, EXPORT_SCAN)


def _minding_conflicts(
    saved: Saved, current: Product, change: ProductChange, unseen: dict[str, Version], basis: Basis
) -> Saved:
    if not (conflicts := conflicts_of(saved, unseen)):
        return saved

    if can_write_the_rest(saved, basis) and change.action is Action.UPSERT:
        rest = without(change, {conflict.field for conflict in conflicts})
        saved = revise(current, rest, live=False)
        kept = [conflict_problem(conflict, change, warning=True) for conflict in conflicts]
        return replace(saved, conflicts=conflicts, problems=[*saved.problems, *kept])

    untouched = Saved(saved.sku, Result.UNCHANGED, change.origin, saved.problems, current)
    problem = conflict_problem(conflicts[0], change, warning=False)
    return replace(refuse(untouched, problem), conflicts=conflicts)


def _version_row(saved: Saved, product: Product) -> dict[str, Any]:
    is_new = saved.result is Result.CREATED
    return {
        "sku_key": sku_key(saved.sku),
        "version": product.version,
        "result": saved.result.value,
        "origin": saved.origin and json_text(saved.origin),
        "before": json_text(unflatten(saved.sku, saved.before)),
        "after": json_text(product.document if is_new else unflatten(saved.sku, saved.after)),
    }
