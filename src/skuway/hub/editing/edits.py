"""Edits that people make to products that exist, and the job that saves a grid's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

from msgspec import Struct

from skuway.formats.currencies import price_currencies
from skuway.hub.catalog.conflicts import Basis
from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.rows import batches, existing_keys, lock_catalog
from skuway.hub.catalog.search.fields import (
    NUMBER_KINDS,
    Field,
    FieldKind,
    fields_of,
    find_field,
    known_field,
)
from skuway.hub.catalog.search.filters import known_option
from skuway.hub.catalog.search.stock import set_stock_value
from skuway.hub.catalog.search.typed_numbers import typed_number
from skuway.hub.catalog.writing import Catalog
from skuway.hub.editing.cautions import add_cautions
from skuway.hub.follow.catching_up import refresh_if_possible
from skuway.product.change import ADMIN, ProductChange, Value, sku_key
from skuway.product.encoding import from_json, to_json
from skuway.product.fields import FieldChange
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Scope
from skuway.product.values import refusal
from skuway.product.wording import Wording
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import get_job, list_files
from skuway.runtime.storage.installation import Tenant

CONFLICTS_FILE = "conflicts.json"


class Edit(Struct, omit_defaults=True):
    """New values for one product in one store view."""

    sku: str
    values: dict[str, Value]
    store: str = ADMIN
    version: int | None = None
    """The version that its author saw. Without one, it overwrites whatever is there."""


class EditConflict(Struct):
    """A field that someone else changed after the edit's author had seen it."""

    sku: str
    field: str
    store: str
    theirs: Value
    yours: Value
    who: str
    at: datetime
    version: int
    """The product's version now. Send the edit again with this one to overwrite theirs."""


class Editing:
    """Turns edits into changes, and writes those without ever creating a product."""

    def __init__(self, tenant: Tenant) -> None:
        self.catalog = Catalog(tenant)
        self.fields = fields_of(self.catalog.structure)
        self.wording = Wording(self.catalog.structure)
        self.currencies = price_currencies(self.catalog.structure)
        self._is_current = False

    def change(self, *edits: Edit) -> ProductChange:
        """Join one product's edits. What is wrong with them is in the change's problems."""
        change = ProductChange(edits[0].sku)
        for edit in edits:
            for code, value in edit.values.items():
                try:
                    self._set(change, edit.store, code.strip().lower(), value)
                except Refused as refused:
                    change.problems.append(refused.problem)
        return change

    def known_field(self, name: str) -> Field:
        return known_field(self.fields, self.catalog.structure, name)

    def look_at_shop(self, skus: Sequence[str]) -> None:
        """Call it before changing these products, outside a transaction."""
        self._is_current = refresh_if_possible(self.catalog, skus)

    def write(
        self, changes: Sequence[ProductChange], cause: Cause, seen: Mapping[str, int]
    ) -> list[Saved]:
        """`seen` holds, by `sku_key`, the versions on which the changes were based."""
        tenant = self.catalog.tenant
        prepared = self.catalog.prepare(changes)

        with tenant.database.write() as connection:
            lock_catalog(connection, tenant)
            existing = existing_keys(tenant, [change.sku for change in prepared])
            for change in prepared:
                if sku_key(change.sku) not in existing:
                    change.problems.append(unknown_product(change.sku))
            add_cautions(self.catalog, prepared)
            return self.catalog.write(
                prepared, cause, basis=Basis(seen), is_current=self._is_current
            )

    def conflicts(self, saved: Saved) -> list[EditConflict]:
        found = []
        for conflict in saved.conflicts:
            sides = FieldChange(conflict.field, conflict.theirs, conflict.ours)
            words = self.wording.difference(sides)
            place = (saved.sku, words.field, words.store or ADMIN)
            author = (conflict.who, conflict.at, saved.product.version if saved.product else 0)
            found.append(EditConflict(*place, words.before, words.after, *author))
        return found

    def _set(self, change: ProductChange, store: str, name: str, value: Value) -> None:
        field = find_field(self.fields, self.catalog.structure, name)
        if field is None or not (field.is_attribute or field.code == "attribute_set_id"):
            cause = Message('There is no attribute "%(code)s" that can be edited.', code=name[:80])
            raise refusal("unknown_attribute", name[:80], cause)

        store = ADMIN if field.scope is Scope.GLOBAL else field.store or store
        if value in (None, "", []):
            value = None
            if store == ADMIN and (field.required or not field.is_attribute):
                raise refusal("required", field.code, Message("This value is required."))
        elif isinstance(value, str) and field.kind in NUMBER_KINDS:
            currency = self.currencies.get(store) if field.kind is FieldKind.PRICE else None
            value = typed_number(field.code, value, currency)
        elif field.code in ("attribute_set_id", "backorders"):
            value = known_option(field, str(value))

        if field.stock_column:
            set_stock_value(change, field.stock_column, field.source, value)
        elif field.is_attribute:
            change.values.setdefault(store, {})[field.code] = value
        else:
            change.attribute_set = int(str(value))


def unknown_product(sku: str) -> Problem:
    cause = Message("No product has this SKU.")
    return Problem("unknown_product", cause, Message("It may have been deleted."), sku=sku)


def cause_of(job: Job, kind: Kind) -> Cause:
    record = get_job(job.tenant, job.id)
    return Cause(kind, job.actor, job.id, arrived_at=record.scheduled_for or record.created_at)


def record_results(job: Job, results: Sequence[Saved]) -> None:
    job.count(Counter(saved.result for saved in results))
    job.report(problem for saved in results for problem in saved.problems)


class _Progress(Struct):
    done: int = 0
    conflicts: list[EditConflict] = []


@job_kind("edit", list[Edit], lane="edits")
def save_edits(job: Job, edits: list[Edit]) -> None:
    """Its lane is its own, so that no supplier's file keeps a person waiting."""
    by_product: dict[str, list[Edit]] = {}
    seen: dict[str, int] = {}
    for edit in edits:
        key = sku_key(edit.sku)
        by_product.setdefault(key, []).append(edit)
        if edit.version is not None:
            seen[key] = min(edit.version, seen.get(key, edit.version))

    editing, cause = Editing(job.tenant), cause_of(job, Kind.EDIT)
    progress = job.checkpoint(_Progress) or _Progress()
    for batch in batches(list(by_product.values())[progress.done :]):
        changes = [editing.change(*of_one) for of_one in batch]
        editing.look_at_shop([change.sku for change in changes])
        with job.write():
            results = editing.write(changes, cause, seen)
            progress.done += len(batch)
            progress.conflicts += [one for saved in results for one in editing.conflicts(saved)]

            record_results(job, results)
            job.progress(progress.done, len(by_product))
            job.save_checkpoint(progress)

    if progress.conflicts:
        job.attach(CONFLICTS_FILE, to_json(progress.conflicts))


def queue_edits(tenant: Tenant, edits: list[Edit], actor: str) -> int:
    count = len({sku_key(edit.sku) for edit in edits})
    title = (
        Message("Edit of %(sku)s", sku=edits[0].sku)
        if count == 1
        else Message("Edit of %(count)s products", count=count)
    )
    return save_edits.enqueue(tenant, edits, title=title, actor=actor)


def conflicts_of_job(tenant: Tenant, job_id: int) -> list[EditConflict]:
    for file in list_files(tenant, job_id):
        if file.name == CONFLICTS_FILE:
            return from_json(tenant.files.read(file.digest), list[EditConflict])
    return []
