"""Some products, changed in memory under the catalog's lock and then stored together."""

from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.match_index import update_indexes
from skuway.hub.catalog.proposals import Proposals
from skuway.hub.catalog.records import Cause, Notes, Pending, Product, Saved, State
from skuway.hub.catalog.revision import compare
from skuway.hub.catalog.rows import batches, get_products, json_text, product_row
from skuway.hub.catalog.source_memory import Memories
from skuway.hub.catalog.tables import findings, outbox, products, references, versions, waiting
from skuway.hub.catalog.urgency import is_price_or_stock, may_overtake
from skuway.hub.catalog.waiting import nudge_waiting
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.counts import OUTDATED
from skuway.product.fields import COUNTS, flatten, only, unflatten
from skuway.product.outcome import Result
from skuway.product.pending import PendingChange, for_existing
from skuway.product.references import referenced_keys, references_to
from skuway.product.structure import Structure
from skuway.runtime.jobs.scans import wake_scan
from skuway.runtime.sharing.restores import forgotten_arrivals, last_restore
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among, insert_rows, upsert
from skuway.runtime.tables import now

EXPORT_SCAN = "export"

_WARNINGS_KEPT = 20


class Sending(Struct, frozen=True):
    """How a change goes to the shop."""

    by_person: bool = False
    """Its fields become a person's work, which sources do not overwrite."""
    even_if_same: Collection[str] = ()
    """Fields to send although the hub shows these values, since the shop may not hold them."""
    only_if_unchanged: Collection[str] = ()
    source: str | None = None
    if_lost: ProductChange | None = None
    """What makes the product again, should the shop turn out to have lost it."""
    frees_stock: bool = False
    relinks: bool = True
    """Whether a product that is made again goes back into those that named it."""
    is_small_delivery: bool = False
    """Prices and stock then pass a large load on their way."""


class Batch:
    def __init__(
        self, tenant: Tenant, structure: Structure, completeness: Completeness, skus: Iterable[str]
    ) -> None:
        self.tenant = tenant
        self.structure = structure
        self.restore = last_restore(tenant)
        self.at = now()
        self._completeness = completeness
        self._keys = {sku_key(sku) for sku in skus if "\0" not in sku}
        self._loaded = self._keys.copy()
        self.products = get_products(tenant, self._keys)

        self._touched: set[str] = set()
        self._versions: list[dict[str, Any]] = []
        self._corrections: list[dict[str, Any]] = []
        self._published: dict[str, dict[str, Any]] = {}
        self._settled_drift: dict[str, set[str] | None] = {}
        """By `sku_key`, the fields whose drift has ended. None is all."""

    @cached_property
    def proposals(self) -> Proposals:
        return Proposals(self.tenant, self._keys)

    @cached_property
    def memories(self) -> Memories:
        return Memories(self.tenant, self._keys)

    def present(self, key: str) -> ProductChange | None:
        product = self.products.get(key)
        return product.present if product else None

    def load(self, keys: Collection[str]) -> None:
        """Bring in more products, such as those that name one of the batch."""
        if missing := set(keys) - self._loaded:
            self._loaded |= missing
            self.products |= get_products(self.tenant, missing)

    def referring_to(self, key: str) -> list[Product]:
        query = select(references.c.sku_key).filter_by(tenant=self.tenant.name, target_key=key)
        with self.tenant.database.read() as connection:
            keys = connection.scalars(query).all()
        self.load(keys)
        found = (self.products[one] for one in sorted(keys))
        return [one for one in found if key in referenced_keys(one.document)]

    def apply(self, change: ProductChange, cause: Cause, sending: Sending) -> Saved:
        """Make a version of a valid, canonical change, and put it on its way to the shop."""
        key = sku_key(change.sku)
        current = self.products.get(key)
        if self._is_already_published(key, cause.arrived_at):
            return self._leave_out(current, change)

        saved, document = compare(self.structure, current, change)
        # Saving a product that the shop refused means trying it again, changed or not.
        is_retry = current and current.state is State.REFUSED and document is not None
        if saved.result is Result.UNCHANGED and not (
            sending.even_if_same or sending.frees_stock or is_retry
        ):
            return saved

        product = self.products[key] = current or Product(change, 0, State.SAVED, deleted=True)
        pending = product.pending or Pending(product.present, [])
        step = self._pending_change(product, change, saved, cause, sending)
        # Warnings stay with the product until it is exported, so that its receipt tells of them.
        earlier = product.problems if product.state is State.SAVED else []
        warnings = dict.fromkeys(
            replace(one, sku=None, origin=None) for one in (*earlier, *saved.problems)
        )

        product.pending = Pending(pending.in_shop, [*pending.changes, step])
        product.document, product.deleted = document or product.document, document is None
        product.state, product.problems = State.SAVED, list(warnings)[-_WARNINGS_KEPT:]
        product.new_product_id = cause.new_product_id or product.new_product_id
        saved.product = product
        self.add_version(product, saved, cause)
        product.published_version = product.version
        is_urgent = (
            sending.is_small_delivery and is_price_or_stock(step.change) and may_overtake(product)
        )
        self._published[key] = {"sku_key": key, "version": product.version, "is_urgent": is_urgent}

        self._update_notes(key, product, saved, step, cause, sending)
        return saved

    def add_version(self, product: Product, saved: Saved, cause: Cause) -> None:
        product.version = self._next_version(product)
        saved.is_written = True
        self.touch(product)
        self._versions.append(
            {
                "sku_key": sku_key(product.document.sku),
                "version": product.version,
                "kind": cause.kind.value,
                "who": cause.who,
                "job_id": cause.job_id,
                "new_product_id": cause.new_product_id,
                "origin": saved.origin and json_text(saved.origin),
                **_differences(saved),
            }
        )

    def correct_version(self, number: int, saved: Saved) -> None:
        """The shop turned out to hold something else than the hub saw when it made this one."""
        self._corrections.append(
            {"key": sku_key(saved.sku), "number": number, **_differences(saved)}
        )

    def touch(self, product: Product) -> None:
        key = sku_key(product.document.sku)
        self.products[key] = product
        self._touched.add(key)

    def store(self, connection: Connection) -> None:
        tenant = self.tenant.name
        default_set = self.structure.default_attribute_set_id
        rows = [
            product_row(self.products[key], default_set, self._completeness)
            | {"tenant": tenant, "updated_at": self.at}
            for key in self.products
            if key in self._touched
        ]
        # Sales and the shop's answers are no change that anyone made.
        versioned = {row["sku_key"] for row in self._versions}
        upsert(connection, products, [row for row in rows if row["sku_key"] in versioned], key=_KEY)
        if rest := [row for row in rows if row["sku_key"] not in versioned]:
            columns = [name for name in rest[0] if name not in (*_KEY, "updated_at")]
            upsert(connection, products, rest, key=_KEY, update=columns)

        insert_rows(connection, versions, self._versions, tenant=tenant, at=self.at)
        if self._corrections:
            connection.execute(_CORRECTION.where(versions.c.tenant == tenant), self._corrections)
        if self._published:
            due = list(self._published.values())
            insert_rows(connection, outbox, due, tenant=tenant, at=self.at)
            wake_scan(self.tenant, EXPORT_SCAN)

        self._store_references(connection)
        update_indexes(connection, self.tenant, {key: self.present(key) for key in self._touched})
        self._end_drift(connection)
        for name in ("proposals", "memories"):
            if name in vars(self):
                getattr(self, name).store(connection)
        if versioned or "memories" in vars(self):
            nudge_waiting(self.tenant, among(waiting.c.sku_key, self._keys))

    @cached_property
    def _forgotten_arrivals(self) -> dict[str, datetime]:
        return forgotten_arrivals(self.tenant, self._keys)

    def _is_already_published(self, key: str, arrived_at: datetime | None) -> bool:
        """Tell whether this change, or a later one, was published between backup and restore."""
        if not (self.restore and arrived_at and arrived_at < self.restore.restored_at):
            return False
        return key in self._forgotten_arrivals and arrived_at <= self._forgotten_arrivals[key]

    def _leave_out(self, product: Product | None, change: ProductChange) -> Saved:
        if product:
            product.notes.unapplied = sorted({*product.notes.unapplied, *flatten(change)} - COUNTS)
            self.touch(product)
        problem = replace(OUTDATED, sku=change.sku, origin=change.origin, warning=True)
        problems = [*change.problems, problem]
        return Saved(change.sku, Result.UNCHANGED, change.origin, problems, product)

    def _next_version(self, product: Product) -> int:
        return max(product.version + 1, self.restore.first_version if self.restore else 0)

    def _pending_change(
        self, product: Product, change: ProductChange, saved: Saved, cause: Cause, sending: Sending
    ) -> PendingChange:
        change = replace(change, sku=saved.sku, origin=None, problems=[], must_exist=False)
        step = PendingChange(self._next_version(product), cause.arrived_at or self.at, change)
        step.source, step.frees_stock = sending.source, sending.frees_stock
        if product.deleted or change.action is not Action.UPSERT:
            step.can_create = change.action is not Action.DELETE
            return step

        sent = {*saved.after, *sending.even_if_same}
        if not COUNTS.isdisjoint(sent):
            sent |= COUNTS
        step.change = only(for_existing(change), sent)
        named = flatten(step.change)

        seen = saved.before | flatten(product.document)
        known = {name: seen[name] for name in named if name in seen}
        is_restored = self.restore is not None and step.arrived_at < self.restore.restored_at
        step.before = unflatten("", known) if known else None
        step.only_if_unchanged = [
            name for name in known if is_restored or name in sending.only_if_unchanged
        ]
        if is_restored:
            step.source = None
        elif sending.if_lost:
            rest = {
                name: one for name, one in flatten(sending.if_lost).items() if name not in named
            }
            step.change = replace(unflatten(change.sku, rest | named), new_only=list(rest))
            step.can_create = True
        return step

    def _update_notes(
        self,
        key: str,
        product: Product,
        saved: Saved,
        step: PendingChange,
        cause: Cause,
        sending: Sending,
    ) -> None:
        if saved.result in (Result.CREATED, Result.DELETED):
            self._settled_drift[key] = None
            for field in list(self.proposals.of(key)):
                self.proposals.drop(key, field)
            former, product.notes = product.notes, Notes()
            if saved.result is Result.DELETED:
                self.note_deletion(key, product, step.arrived_at)
            elif sending.relinks:
                self._relink(former.references, cause)
            return

        notes, fields = (
            product.notes,
            flatten(for_existing(step.change)).keys() | saved.after.keys(),
        )
        if (settled := self._settled_drift.setdefault(key, set())) is not None:
            settled.update(fields)
        notes.unapplied = [field for field in notes.unapplied if field not in fields]
        notes.disabled_by_undo &= "status" not in fields
        for field in fields:
            if sending.by_person:
                notes.edited[field] = step.arrived_at
            else:
                notes.edited.pop(field, None)
            self.drop_overtaken_proposal(key, field)

    def drop_overtaken_proposal(self, key: str, field: str) -> None:
        """A held price gives way to any later one. A suggestion stays until the field has it."""
        if (proposal := self.proposals.of(key).get(field)) is not None:
            saved, _ = compare(self.structure, self.products[key], proposal.change)
            if proposal.guard or saved.result is Result.UNCHANGED:
                self.proposals.drop(key, field)

    def note_deletion(self, key: str, product: Product, at: datetime) -> None:
        """The shop drops every link to a deleted product. Keep what it takes to put them back."""
        known = {sku_key(one.sku): one for one in product.notes.references}
        for other in self.referring_to(key):
            known[sku_key(other.document.sku)] = references_to(other.document, key)
        product.notes = Notes(deleted_at=at, references=list(known.values()))

    def _relink(self, changes: list[ProductChange], cause: Cause) -> None:
        self.load([sku_key(change.sku) for change in changes])
        for change in changes:
            if (product := self.products.get(sku_key(change.sku))) and not product.deleted:
                edited = product.notes.edited.copy()
                self.apply(
                    change, replace(cause, job_id=None), Sending(even_if_same=flatten(change))
                )
                product.notes.edited = edited

    def _store_references(self, connection: Connection) -> None:
        tenant = self.tenant.name
        for some in batches(self._touched):
            theirs = delete(references).filter_by(tenant=tenant)
            connection.execute(theirs.where(among(references.c.sku_key, some)))
        rows = [
            {"sku_key": key, "target_key": target}
            for key in self._touched
            if (document := self.present(key))
            for target in referenced_keys(document)
        ]
        if rows:
            connection.execute(insert(references).values(tenant=tenant), rows)

    def _end_drift(self, connection: Connection) -> None:
        listed = select(findings.c.sku_key, findings.c.field).filter_by(tenant=self.tenant.name)
        ended = [
            {"key": key, "name": field}
            for some in batches(self._settled_drift)
            for key, field in connection.execute(listed.where(among(findings.c.sku_key, some)))
            if (fields := self._settled_drift[key]) is None or field in fields
        ]
        if ended:
            connection.execute(_ENDED_DRIFT.where(findings.c.tenant == self.tenant.name), ended)


_KEY = ["tenant", "sku_key"]
_CORRECTION = update(versions).where(
    versions.c.sku_key == bindparam("key"), versions.c.version == bindparam("number")
)
_ENDED_DRIFT = delete(findings).where(
    findings.c.sku_key == bindparam("key"), findings.c.field == bindparam("name")
)


def _differences(saved: Saved) -> dict[str, str]:
    return {
        "result": saved.result.value,
        "before": json_text(unflatten(saved.sku, saved.before)),
        "after": json_text(unflatten(saved.sku, saved.after)),
    }
