"""Updating the catalog from what was read in the shop.

The shop is the truth: a product's document becomes what the shop holds, with the changes that
are still on their way on top. What differs, and was not ours, becomes a version by Magento.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby

from msgspec.structs import replace

from skuway.hub.catalog.batch import Batch, Sending
from skuway.hub.catalog.history import job_of_version
from skuway.hub.catalog.records import (
    MAGENTO,
    Cause,
    Kind,
    Notes,
    Pending,
    Product,
    Proposal,
    Saved,
    State,
)
from skuway.hub.catalog.revision import compare
from skuway.hub.catalog.structure import reaches_shop
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow import attribution
from skuway.hub.follow.drift_log import DriftLog
from skuway.hub.follow.findings import DriftKind
from skuway.hub.follow.renames import follow_renames
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.fields import COUNTS, FieldChange, flatten, only, unflatten, without
from skuway.product.not_for_sale import NotForSale
from skuway.product.observation import Observation, OwnWrite
from skuway.product.outcome import Result
from skuway.product.pending import PendingChange, after_changes, for_existing
from skuway.product.references import without_references
from skuway.runtime.notify.ids import ChangedId, tell_logidav
from skuway.runtime.sharing.restores import forgotten_writes_of

_BY_MAGENTO = Cause(Kind.SHOP, MAGENTO)
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def follow(
    catalog: Catalog, observations: Sequence[Observation], pull: Cause | None = None
) -> Counter[Result]:
    """Store the observations and count the results. A `pull` records no drift."""
    if not observations:
        return Counter()

    tenant, observations = catalog.tenant, follow_renames(catalog, observations)
    with (
        tenant.database.write() as connection,
        catalog.batch(one.sku for one in observations) as batch,
    ):
        drift = DriftLog(tenant, catalog.structure, [sku_key(one.sku) for one in observations])
        follower = _Follower(catalog, batch, drift, pull)
        # A deletion explains why other products have lost their links.
        in_order = sorted(observations, key=lambda one: one.product is not None)
        results = Counter(map(follower.take_in, in_order))
        drift.store(connection)
        tell_logidav(tenant, follower.new_ids)
    return results


class _Follower:
    def __init__(self, catalog: Catalog, batch: Batch, drift: DriftLog, pull: Cause | None) -> None:
        self._catalog = catalog
        self._batch = batch
        self._drift = drift
        self._pull = pull
        self._forgotten = forgotten_writes_of(batch.tenant, batch.restore, list(batch.products))
        self.new_ids: list[ChangedId] = []

    def take_in(self, seen: Observation) -> Result:
        product = self._batch.products.get(sku_key(seen.sku))
        if product is None:
            return self._adopt(None, seen) if seen.product else Result.UNCHANGED

        answered = [one for one in product.pending_changes if one.version <= seen.answered_version]
        if product.seen_at and seen.read_at < product.seen_at:
            if seen.before_version:
                self._correct_history(product, seen.product, seen.before_version)
            if not answered:
                return Result.UNCHANGED
            seen = _as_last_seen(product, seen)

        if seen.product is None:
            result = self._follow_missing(product, seen, answered)
        else:
            seen = replace(seen, product=attribution.with_stored_images(seen.product, product))
            result = self._follow_existing(product, seen, answered)

        if seen.before_version:
            self._correct_history(product, seen.product, seen.before_version)
        if self._pull:
            self._drift.forget(seen.sku)
        self._note_stranding(product)
        return result

    def _follow_existing(
        self, product: Product, seen: Observation, answered: list[PendingChange]
    ) -> Result:
        assert seen.product
        earlier, changes = product.in_shop, product.pending_changes
        is_first_try = seen.before_version is not None
        if earlier is None and not answered:
            if not changes or product.state in (State.REFUSED, State.HELD):
                return self._adopt(product, seen)
            if is_first_try:
                self._store(product, seen, changes)
            return Result.UNCHANGED
        if not is_first_try and any(map(attribution.reshapes, changes[len(answered) :])):
            # Nobody can tell yet whether this is the product before that change or after it.
            return Result.UNCHANGED
        if not answered and self._is_unchanged(product, seen):
            self._clear_drift_of_own_writes(seen)
            return Result.UNCHANGED

        others = self._others_changes(product, seen, answered)
        unanswered = self._without_edited_fields(others, product, seen)[len(answered) :]
        expected = earlier and after_changes(earlier, answered)
        self._store(product, seen, unanswered, is_ours=bool(answered))
        self._record_others(product, seen, others)

        if earlier and expected and not any(map(attribution.reshapes, answered)):
            theirs = {change.field for change in others}
            missed = attribution.not_taken(expected, seen.product, answered)
            self._record_not_taken(product, [one for one in missed if one.field not in theirs])
            self._resend_skipped(product, seen.product, answered)
        return Result.UPDATED if others else Result.UNCHANGED

    def _follow_missing(
        self, product: Product, seen: Observation, answered: list[PendingChange]
    ) -> Result:
        earlier, changes = product.in_shop, product.pending_changes
        if earlier is None and not answered:
            return Result.UNCHANGED

        if earlier and seen.changed_after and product.seen_at:
            # It was deleted after it was last read, which may be later than the last scan.
            seen = replace(seen, changed_after=max(seen.changed_after, product.seen_at))

        key, last = sku_key(seen.sku), product.document
        unanswered = changes[len(answered) :]
        while (
            unanswered
            and not unanswered[0].can_create
            and unanswered[0].change.action is Action.UPSERT
        ):
            del unanswered[0]
        is_ours = product.deleted or any(one.change.action is Action.DELETE for one in changes)

        if after_changes(None, unanswered) is None:
            at = product.notes.deleted_at if is_ours else None
            self._batch.note_deletion(key, product, at or self._changed_at(seen))
        for other in self._batch.referring_to(key):
            self._unlink(other, key)
        self._store(product, seen, unanswered)
        if is_ours or not product.deleted:
            return Result.UNCHANGED

        product.state, product.problems = State.LIVE, []
        own = next((one for one in seen.own_writes if one.whole), None)
        saved = Saved(last.sku, Result.DELETED, before=flatten(last))
        self._add_version(product, saved, Cause(Kind.IMPORT, own.who) if own else _BY_MAGENTO)
        for field in list(self._batch.proposals.of(key)):
            self._batch.proposals.drop(key, field)
        if own or self._drift.kind_of(last.sku) == DriftKind.MISSING_IN_HUB:
            self._drift.forget(last.sku)
        else:
            self._drift.note_product(last.sku, DriftKind.MISSING_IN_SHOP)
        self._recreate_if_delivered(product, seen)
        return Result.DELETED

    def _adopt(self, known: Product | None, seen: Observation) -> Result:
        assert seen.product
        product = known or Product(seen.product, 0, State.LIVE)
        was_deleted_here = known is not None and self._drift.kind_of(seen.sku) is None
        product.state, product.problems, product.notes = State.LIVE, [], Notes()
        self._store(product, seen, [])

        own = seen.own_writes[-1] if seen.own_writes else None
        product.notes.disabled_by_undo = bool(own and own.disabled_by_undo)
        cause = self._pull or _BY_MAGENTO
        if own and not self._pull:
            cause = Cause(Kind.IMPORT, own.who)
        elif seen.is_first_look and known is None:
            cause = self._pull or Cause(Kind.PULL, MAGENTO)
        self._add_version(
            product, Saved(seen.sku, Result.CREATED, after=flatten(seen.product)), cause
        )

        self._drift.forget(seen.sku)
        if cause is _BY_MAGENTO:
            back = ProductChange(seen.sku, Action.DELETE) if was_deleted_here else None
            self._drift.note_product(seen.sku, DriftKind.MISSING_IN_HUB, back)
        self._note_stranding(product)
        return Result.CREATED

    def _is_unchanged(self, product: Product, seen: Observation) -> bool:
        facts = (seen.product, seen.magento_id, seen.url, seen.not_for_sale, seen.is_indexed)
        known = (product.magento_id, product.url, product.not_for_sale, product.is_indexed)
        is_due = product.seen_at is None or self._is_first_since_restore(product)
        return not is_due and facts == (product.in_shop, *known)

    def _others_changes(
        self, product: Product, seen: Observation, answered: list[PendingChange]
    ) -> list[FieldChange]:
        assert seen.product
        earlier = product.in_shop
        if earlier and product.seen_at and not any(map(attribution.reshapes, answered)):
            return attribution.others_changes(earlier, seen.product, product.pending_changes)

        expected = after_changes(earlier, answered) or seen.product
        if earlier and product.seen_at is None:
            self._drift.forget(seen.sku)
            expected = self._catalog.canonical.valid_parts(expected)
        if not (found := attribution.plain_contradictions(expected, seen.product)):
            return []

        named = {
            field for one in product.pending_changes for field in flatten(for_existing(one.change))
        }
        # Of several changes, the shop may have refused any but the first.
        unsure = named if earlier or len(product.pending_changes) > 1 else set()
        if earlier is None:
            unsure -= attribution.edited_since_creation(seen.product, product.pending_changes)
        return [change for change in found if change.field not in unsure]

    def _without_edited_fields(
        self, others: list[FieldChange], product: Product, seen: Observation
    ) -> list[PendingChange]:
        """Drop pending values for fields that others edited. A source's become suggestions."""
        fields, key = {change.field for change in others}, sku_key(product.document.sku)
        # Lines that a restored hub has forgotten are older than any that came after the restore.
        forgotten = {
            change.field
            for change in others
            if (own := self._own_write_of(change, seen)) and own.from_source
        }
        result = []
        for pending in product.pending_changes:
            edited = fields if self._is_from_before_restore(pending) else fields - forgotten
            lost = edited.intersection(pending.only_if_unchanged)
            for field in lost if pending.source else ():
                source, offer = str(pending.source), only(pending.change, [field])
                job_id = job_of_version(self._batch.tenant, key, pending.version)
                cause = Cause(Kind.FILE, source, job_id, arrived_at=pending.arrived_at)
                self._batch.proposals.put(key, Proposal(field, offer, source, cause))
            result.append(
                replace(pending, change=without(pending.change, lost)) if lost else pending
            )
        return result

    def _store(
        self,
        product: Product,
        seen: Observation,
        unanswered: list[PendingChange],
        *,
        is_ours: bool = False,
    ) -> None:
        if self._is_first_since_restore(product) and product.in_shop and seen.product:
            self._note_sales_since_backup(product, product.in_shop, seen.product)
        if is_ours and seen.magento_id and seen.magento_id != product.magento_id:
            self.new_ids.append(
                ChangedId(seen.sku, seen.magento_id, product.new_product_id, seen.url)
            )

        document = after_changes(seen.product, unanswered)
        product.pending = Pending(seen.product, unanswered) if unanswered else None
        product.document, product.deleted = document or product.document, document is None
        product.magento_id, product.url = seen.magento_id, seen.url
        product.not_for_sale, product.is_indexed = seen.not_for_sale, seen.is_indexed
        product.seen_at = seen.read_at
        self._batch.touch(product)

    def _record_others(
        self, product: Product, seen: Observation, others: list[FieldChange]
    ) -> None:
        key, notes = sku_key(seen.sku), product.notes
        authors = [(self._own_write_of(one, seen), one) for one in others]
        for own, group in groupby(sorted(authors, key=lambda one: id(one[0])), lambda one: one[0]):
            changes = [change for _, change in group]
            cause = Cause(Kind.IMPORT, own.who) if own else self._pull or _BY_MAGENTO
            self._add_version(product, _updated(seen.sku, changes), cause)

            for change in changes:
                field = change.field
                notes.unapplied = [name for name in notes.unapplied if name != field]
                if field == "status":
                    notes.disabled_by_undo = bool(own and own.disabled_by_undo)
                if own and (own.from_source or own.disabled_by_undo):
                    # No person edited it, so the next delivery may set it even to a repeated value.
                    notes.unapplied.append(field)
                    notes.edited.pop(field, None)
                else:
                    notes.edited[field] = self._changed_at(seen)
                self._batch.drop_overtaken_proposal(key, field)
                if own:
                    self._drift.forget(seen.sku, field)
                else:
                    self._drift.note_field(seen.sku, change)

    def _record_not_taken(self, product: Product, missed: list[FieldChange]) -> None:
        if missed:
            saved = _updated(product.document.sku, missed)
            self._add_version(product, saved, Cause(Kind.NOT_TAKEN, MAGENTO))
            product.notes.unapplied = sorted({*product.notes.unapplied, *saved.after})

    def _resend_skipped(
        self, product: Product, in_shop: ProductChange, answered: list[PendingChange]
    ) -> None:
        """Send a source's values again that the receiver left out although nobody edited them.

        A change expects the values of the one before it. If that one was refused, or lost in a
        restore, the receiver finds other values and takes them for somebody's edit.
        """
        if product.state is State.REFUSED:
            return

        key, tenant = sku_key(in_shop.sku), self._batch.tenant
        overtaken = set(product.notes.edited)
        overtaken.update(
            field for one in product.pending_changes for field in flatten(for_existing(one.change))
        )
        for pending in reversed(answered):
            fields = attribution.skipped_values(pending, in_shop) - overtaken
            overtaken.update(flatten(for_existing(pending.change)))
            if fields and pending.source and not self._is_from_before_restore(pending):
                job_id = job_of_version(tenant, key, pending.version)
                cause = Cause(Kind.FILE, pending.source, job_id, arrived_at=pending.arrived_at)
                sending = Sending(only_if_unchanged=fields, source=pending.source)
                self._batch.apply(only(for_existing(pending.change), fields), cause, sending)

    def _own_write_of(self, change: FieldChange, seen: Observation) -> OwnWrite | None:
        forgotten = (
            write
            for write in self._forgotten.get(sku_key(seen.sku), ())
            if change.after is not None and flatten(write.values).get(change.field) == change.after
        )
        return attribution.own_write_of(change, seen.own_writes) or next(forgotten, None)

    def _is_from_before_restore(self, pending: PendingChange) -> bool:
        restore = self._batch.restore
        return restore is not None and pending.arrived_at < restore.restored_at

    def _clear_drift_of_own_writes(self, seen: Observation) -> None:
        """The importer records a write after its commit, so it may already be listed as drift."""
        if seen.own_writes and seen.product:
            if self._drift.kind_of(seen.sku) == DriftKind.MISSING_IN_HUB:
                self._drift.forget(seen.sku)
            for field, value in flatten(seen.product).items():
                if attribution.own_write_of(FieldChange(field, after=value), seen.own_writes):
                    self._drift.forget(seen.sku, field)

    def _unlink(self, product: Product, key: str) -> None:
        before = flatten(product.document)
        product.document = without_references(product.document, {key})
        if product.pending and product.pending.in_shop:
            product.pending.in_shop = without_references(product.pending.in_shop, {key})

        after = flatten(product.document)
        changes = [
            FieldChange(name, one, after[name])
            for name, one in before.items()
            if one != after[name]
        ]
        self._add_version(product, _updated(product.document.sku, changes), _BY_MAGENTO)

    def _recreate_if_delivered(self, product: Product, seen: Observation) -> None:
        """Apart, a full line may have passed as unchanged before the deletion was reported."""
        if reaches_shop(self._batch.tenant) or seen.changed_after is None:
            return

        last = product.document
        for source, memory in self._batch.memories.of(sku_key(seen.sku)).items():
            if product.deleted and memory.arrived_at > seen.changed_after:
                kind = flatten(
                    only(last, ("product.type_id", "product.attribute_set", "product.websites"))
                )
                said = {
                    name: one for name, one in memory.latest_fields.items() if name not in COUNTS
                }
                change = self._catalog.validated(self._batch, unflatten(last.sku, kind | said))
                if isinstance(change, ProductChange):
                    self._batch.apply(change, Cause(Kind.FILE, source), Sending(source=source))

    def _correct_history(self, product: Product, theirs: ProductChange | None, first: int) -> None:
        """Correct the `before` values for undo: apart, the shop's are reported only now."""
        for pending in (one for one in product.pending_changes if one.version >= first):
            held = Product(theirs or product.document, 0, State.LIVE, deleted=theirs is None)
            held.seen_at = self._batch.at
            if theirs or pending.can_create:
                change = for_existing(pending.change) if theirs else pending.change
                saved, theirs = compare(self._batch.structure, held, change)
                self._batch.correct_version(pending.version, saved)

    def _note_stranding(self, product: Product) -> None:
        sku = product.document.sku
        kind = self._drift.kind_of(sku)
        if NotForSale.STRANDED in product.not_for_sale and kind != DriftKind.STRANDED:
            self._drift.note_product(sku, DriftKind.STRANDED)
        elif NotForSale.STRANDED not in product.not_for_sale and kind == DriftKind.STRANDED:
            self._drift.forget(sku, "")

    def _note_sales_since_backup(
        self, product: Product, earlier: ProductChange, now: ProductChange
    ) -> None:
        """If stock moved after the backup, quantities from the backup must not be written."""
        if self._batch.restore and flatten(only(earlier, COUNTS)) != flatten(only(now, COUNTS)):
            product.notes.edited |= dict.fromkeys(COUNTS, self._batch.restore.restored_at)

    def _is_first_since_restore(self, product: Product) -> bool:
        restore = self._batch.restore
        return bool(restore and product.seen_at and product.seen_at < restore.restored_at)

    def _changed_at(self, seen: Observation) -> datetime:
        """Return the earliest possible time of an edit, so that in doubt a delivery wins."""
        restore = self._batch.restore
        moments = (seen.changed_after, restore.restored_at if restore else None)
        return max(filter(None, moments), default=_LONG_AGO)

    def _add_version(self, product: Product, saved: Saved, cause: Cause) -> None:
        self._batch.add_version(product, saved, cause)
        if product.state is State.LIVE:
            product.live_version = product.version


def _as_last_seen(product: Product, stale: Observation) -> Observation:
    """A later reading is stored already. This one still tells which changes have been answered."""
    return replace(
        stale,
        read_at=product.seen_at or stale.read_at,
        product=product.in_shop,
        magento_id=product.magento_id,
        url=product.url,
        not_for_sale=product.not_for_sale,
        is_indexed=product.is_indexed,
    )


def _updated(sku: str, changes: list[FieldChange]) -> Saved:
    before = {change.field: change.before for change in changes}
    return Saved(
        sku, Result.UPDATED, before=before, after={one.field: one.after for one in changes}
    )
