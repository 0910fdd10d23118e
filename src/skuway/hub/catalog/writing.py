"""Validating and saving products. Every write to the catalog goes through here."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from skuway.hub.catalog.batch import Batch, Sending
from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.conflicts import (
    Basis,
    can_write_the_rest,
    conflict_problem,
    conflicts_of,
    unseen_versions,
)
from skuway.hub.catalog.images import store_images
from skuway.hub.catalog.records import Cause, Kind, Product, Saved, Version
from skuway.hub.catalog.revision import compare, refused
from skuway.hub.catalog.rows import lock_catalog
from skuway.hub.catalog.structure import current_structure
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.counts import as_plain_count
from skuway.product.encoding import to_json
from skuway.product.fields import flatten, without
from skuway.product.message import Message
from skuway.product.pending import for_existing
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Structure
from skuway.product.validation.canonical import Canonical
from skuway.runtime.storage.installation import Tenant

_BY_PERSON = (Kind.EDIT, Kind.BULK_ACTION, Kind.RESTORE)
_NO_BASIS = Basis()


class Catalog:
    """A tenant's catalog, with a snapshot of the shop's structure to validate against.

    Give it batches of about a thousand changes. Each call is one transaction, or joins the
    caller's. A product's row, version and outbox row commit together; a bad product is
    refused alone; a change that alters nothing makes no version.
    """

    def __init__(self, tenant: Tenant, structure: Structure | None = None) -> None:
        self.tenant = tenant
        self.structure = structure or current_structure(tenant)
        self.completeness = Completeness(tenant.settings.completeness, self.structure)
        self.canonical = Canonical(self.structure)

    @contextmanager
    def batch(self, skus: Iterable[str], *, dry_run: bool = False) -> Iterator[Batch]:
        if dry_run:
            yield Batch(self.tenant, self.structure, self.completeness, skus)
            return

        with self.tenant.database.write() as connection:
            lock_catalog(connection, self.tenant)
            batch = Batch(self.tenant, self.structure, self.completeness, skus)
            yield batch
            batch.store(connection)

    def save(
        self,
        changes: Iterable[ProductChange],
        cause: Cause,
        *,
        basis: Basis = _NO_BASIS,
        dry_run: bool = False,
    ) -> list[Saved]:
        """Check and write changes, in order, and publish them. Return a result for each."""
        prepared = self.prepare(changes, dry_run=dry_run)
        return self.write(prepared, cause, basis=basis, dry_run=dry_run)

    def prepare(
        self, changes: Iterable[ProductChange], *, dry_run: bool = False
    ) -> list[ProductChange]:
        """The slow half of `save`, which downloads images. Do it before opening a transaction."""
        prepared = [replace(change, problems=change.problems.copy()) for change in changes]
        good = [one for one in prepared if all(problem.warning for problem in one.problems)]
        store_images(self.tenant, good, dry_run=dry_run)
        return prepared

    def problems_of(self, change: ProductChange) -> list[Problem]:
        """Validate a change by itself, without looking at the stored product."""
        return self.canonical.valid_parts(change).problems

    def write(
        self,
        prepared: Sequence[ProductChange],
        cause: Cause,
        *,
        basis: Basis = _NO_BASIS,
        dry_run: bool = False,
        is_current: bool = True,
    ) -> list[Saved]:
        """The other half of `save`. Unless the hub `is_current`, even equal values are sent."""
        results = []
        with self.batch((change.sku for change in prepared), dry_run=dry_run) as batch:
            unseen = unseen_versions(self.tenant, basis, batch.products)
            for given in prepared:
                key = sku_key(given.sku)
                change = self.validated(batch, given)
                if isinstance(change, ProductChange) and key in unseen:
                    change = self._without_conflicts(
                        batch.products[key], change, unseen[key], basis
                    )
                if isinstance(change, ProductChange):
                    anyway = () if is_current or dry_run else flatten(change)
                    sending = Sending(
                        cause.kind in _BY_PERSON, anyway, is_small_delivery=cause.kind is Kind.EDIT
                    )
                    change = batch.apply(change, cause, sending)
                results.append(change)
        return results

    def validated(self, batch: Batch, change: ProductChange) -> ProductChange | Saved:
        """Return the change in canonical form, or its refusal, by the loader's own rules."""
        key = sku_key(change.sku)
        current, present = batch.products.get(key), batch.present(key)
        try:
            checked = self.canonical.checked(for_existing(change) if present else change, present)
            _refuse_nul(checked)
        except Refused as refusal:
            problem = refusal.problem
            if (
                current
                and current.notes.deleted_at
                and problem.code in ("unknown_sku", "missing_value")
            ):
                problem = _not_enough_to_create(problem)
            # That check stops at the first fault, so collect the others too.
            found = self.problems_of(change)
            is_found = any(one.code == refusal.problem.code for one in found)
            return refused(change, current, found if is_found else [*found, problem])
        return checked

    def recreatable(self, document: ProductChange) -> ProductChange:
        """Return a deleted product without the values, such as options, that no longer exist."""
        change = self.canonical.valid_parts(as_plain_count(document))
        change.problems = [replace(problem, warning=True) for problem in change.problems]
        return change

    def _without_conflicts(
        self, current: Product, change: ProductChange, unseen: dict[str, Version], basis: Basis
    ) -> ProductChange | Saved:
        saved, _ = compare(self.structure, current, change)
        if not (conflicts := conflicts_of(saved, unseen)):
            return change

        if can_write_the_rest(saved, basis) and change.action is Action.UPSERT:
            kept = [conflict_problem(conflict, change, warning=True) for conflict in conflicts]
            rest = without(change, {conflict.field for conflict in conflicts})
            return replace(rest, problems=[*change.problems, *kept])

        problem = conflict_problem(conflicts[0], change, warning=False)
        return replace(refused(change, current, [*change.problems, problem]), conflicts=conflicts)


def _not_enough_to_create(problem: Problem) -> Problem:
    cause = Message(
        "The product has been deleted from the shop, and this is not enough to create it again."
    )
    return replace(problem, cause=cause, remedy=Message("Send the whole product."))


def _refuse_nul(change: ProductChange) -> None:
    """PostgreSQL holds no NUL, even in text that the shop would never store."""
    if b"\\u0000" not in to_json(change):
        return
    for field, value in flatten(change).items():
        if b"\\u0000" in to_json(value).replace(b"\\\\", b""):
            cause = Message("The text holds a NUL character.")
            raise Refused(
                Problem(
                    "not_text", cause, Message("Take it out."), field, change.sku, change.origin
                )
            )
