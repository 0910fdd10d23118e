"""Which fields of a source's line are written, which wait for a person, and which are no news."""

from collections.abc import Container
from datetime import datetime
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from skuway.hub.catalog.batch import Batch, Sending
from skuway.hub.catalog.records import Cause, Product, Proposal, Saved, State
from skuway.hub.catalog.revision import compare
from skuway.hub.catalog.urgency import MOST_URGENT_LINES
from skuway.hub.catalog.writing import Catalog
from skuway.hub.intake.guards.prices import PRICES, reason_to_hold
from skuway.hub.intake.matching import MISSING
from skuway.hub.intake.sources import LOGIDAV, MAGENTO_FORM
from skuway.hub.intake.suppliers.offers import is_price
from skuway.hub.intake.suppliers.rules import Rules, Write
from skuway.hub.intake.suppliers.sourcing import Settled, Sourcing
from skuway.hub.intake.suppliers.store import Supplier, list_suppliers
from skuway.product.change import ADMIN, Action, Compound, Members, ProductChange, sku_key
from skuway.product.comparing import agrees
from skuway.product.fields import COUNTS, Fields, flatten, only, split_field, with_fields, without
from skuway.product.folding import fold_members
from skuway.product.message import Message
from skuway.product.not_for_sale import NotForSale
from skuway.product.outcome import Result
from skuway.product.pending import ENABLED
from skuway.product.problem import Problem
from skuway.product.types import PARENT_TYPES

_SUGGESTED = Problem(
    "suggested",
    Message("Someone has edited this, and that was kept."),
    Message("The new value waits as a suggestion."),
    warning=True,
)
_OVERTAKEN = Problem(
    "overtaken", Message("A later change has set this, and that was kept."), warning=True
)
_FAULTS_KEPT = 20


def follows_source(field: str) -> bool:
    """Price, cost and stock follow the source, whoever has changed them."""
    code, _ = split_field(field)
    return code in ("price", "cost", "product.sources") or code.startswith("stock.")


class Delivery:
    """One file of one source. One in Magento's form is a person's, and all it says is news."""

    def __init__(
        self,
        catalog: Catalog,
        source: str,
        cause: Cause,
        arrived_at: datetime,
        *,
        is_current: bool,
        draft: Supplier | None = None,
    ) -> None:
        self._catalog = catalog
        self._source = source
        self._cause = replace(cause, arrived_at=arrived_at)
        self._arrived_at = arrived_at
        self._guard = catalog.tenant.settings.guards.of(source)
        self._is_current = is_current
        self._by_person = source == MAGENTO_FORM
        self._updates = 0

        suppliers = {one.name: one for one in list_suppliers(catalog.tenant)}
        suppliers |= {source: draft} if draft else {}
        self.supplier = suppliers.get(source)
        self._rules = self.supplier.rules if self.supplier else Rules()
        self._sourcing = Sourcing(source, suppliers, arrived_at) if self.supplier else None

    def take(self, batch: Batch, given: ProductChange) -> Saved:
        """Take a line in the shop's terms."""
        key = sku_key(given.sku)
        product = batch.products.get(key)
        if any(problem.code == MISSING for problem in given.problems):
            return self._take_absence(batch, product, given)
        if self._by_person and product and _was_never_created(product):
            # As in a direct import, nothing is left of a line that the shop refused.
            product.deleted, product.pending = True, None

        is_nameless = self._may_come_without_name(product, given)
        change = self._catalog.validated(batch, _with_a_name(given) if is_nameless else given)
        if product and not product.deleted and not self._by_person:
            change = self._past_repeated_faults(batch, product, given, change)
        if isinstance(change, Saved):
            return change
        if is_nameless:
            change = without(change, ["name"])

        if self._is_overtaken_whole(batch, key, change):
            problems = [*change.problems, _located(_OVERTAKEN, change)]
            return Saved(change.sku, Result.UNCHANGED, change.origin, problems, product)
        if product is None or product.deleted or change.action is not Action.UPSERT:
            return self._take_whole(batch, key, change)
        return self._update(batch, product, change, given)

    def _past_repeated_faults(
        self, batch: Batch, product: Product, given: ProductChange, checked: ProductChange | Saved
    ) -> ProductChange | Saved:
        """A bad value refuses its line once. Sent again it is no news, and the rest goes on."""
        if not isinstance(checked, Saved):
            return checked

        known = product.notes.faults.get(self._source, [])
        errors = [problem for problem in checked.problems if not problem.warning]
        faults = [_fingerprint(problem) for problem in errors]
        if new := [fault for fault in faults if fault not in known]:
            product.notes.faults[self._source] = [*known, *new][-_FAULTS_KEPT:]
            batch.touch(product)
            return checked
        if given.action is not Action.UPSERT or any(one.field in (None, "sku") for one in errors):
            return checked

        # A reader leaves a bad member out of its list, and the others must not replace the list.
        is_plain = (*batch.structure.attributes, "qty", "is_in_stock")
        has_bad_list = any(not one.warning and one.field not in is_plain for one in given.problems)
        sound = replace(given, problems=[])
        fields = [
            field
            for field, value in flatten(sound).items()
            if not (has_bad_list and isinstance(value, Members))
            and isinstance(self._catalog.validated(batch, only(sound, [field])), ProductChange)
        ]
        rest = self._catalog.validated(batch, only(sound, fields))
        if isinstance(rest, Saved) or not fields:
            return checked
        warnings = [replace(problem, warning=True) for problem in checked.problems]
        return replace(rest, problems=list(dict.fromkeys([*warnings, *rest.problems])))

    def _may_come_without_name(self, product: Product | None, change: ProductChange) -> bool:
        """Logidav names some products later. They are held back from the shop until then."""
        has_name = any(values.get("name") for values in change.values.values())
        return self._source == LOGIDAV and product is None and not has_name

    def _is_overtaken_whole(self, batch: Batch, key: str, change: ProductChange) -> bool:
        product, at = batch.products.get(key), self._arrived_at
        memories = batch.memories.of(key).values()
        if change.action is not Action.UPSERT:
            edits = product.notes.edited if product else {}
            moments = (
                *edits.values(),
                *(one.arrived_at for one in memories if not one.is_deletion),
            )
            return any(moment > at for moment in moments)

        deleted_at = product and product.deleted and product.notes.deleted_at
        return bool(deleted_at and deleted_at > at) or any(
            one.arrived_at > at and one.is_deletion for one in memories
        )

    def _take_whole(self, batch: Batch, key: str, change: ProductChange) -> Saved:
        named = flatten(change)
        # A parent's price is its children's.
        judged = () if change.type_id in PARENT_TYPES else named
        others = {name: value for name, value in named.items() if split_field(name)[0] == "price"}
        held = {
            field: problem
            for field in judged
            if split_field(field)[0] in PRICES
            and (problem := reason_to_hold(self._guard, field, named[field], others))
        }

        sending = Sending(source=self._source_of_changes, relinks=not self._by_person)
        saved = batch.apply(without(change, held) if held else change, self._cause, sending)
        self._propose(batch, saved, change, held)

        is_deletion = change.action is Action.DELETE
        batch.memories.start_again(key, self._source, self._arrived_at, is_deletion=is_deletion)
        if named:
            batch.memories.remember(key, self._source, self._arrived_at, named)
        return saved

    def _update(
        self, batch: Batch, product: Product, change: ProductChange, given: ProductChange
    ) -> Saved:
        key, named, now = sku_key(change.sku), flatten(change), flatten(product.document)
        memory = batch.memories.of(key).get(self._source)
        said = memory.fields.copy() if memory else {}
        later = self._named_later(batch, key)
        if product.notes.disabled_by_undo and "name" in named:
            named.setdefault("status", ENABLED)

        remembered = {name: value for name, value in named.items() if name not in later}
        if self._sourcing:
            settled = self._sourcing.present(batch, product, now, named, remembered)
        else:
            batch.memories.remember(key, self._source, self._arrived_at, remembered)
            settled = Settled(named)

        news = settled.news
        repeats: Fields = {}
        for field, value in settled.named.items():
            if self._by_person or self._rules.write_of(field) is Write.ALWAYS:
                news[field] = value
            elif field in COUNTS or not _is_repeat(said, field, value):
                news[field] = _additions(said.get(field), value)
            elif field in product.notes.unapplied:
                repeats[field] = value

        # A value that was refused before is tried by itself, so that it holds back no other.
        results = [
            self._write(batch, product, with_fields(change, fields), now, said, later, given)
            for fields in (news, repeats)
            if fields
        ]
        return _joined(results or [self._unchanged(batch, product, change)])

    def _take_absence(self, batch: Batch, product: Product | None, given: ProductChange) -> Saved:
        key = sku_key(given.sku)
        memory = batch.memories.of(key).get(self._source)
        if not (self._sourcing and memory and product and product.present):
            return Saved(given.sku, Result.UNCHANGED, given.origin, given.problems, product)

        now, later = flatten(product.document), self._named_later(batch, key)
        fields = self._sourcing.absent(batch, product, now)
        off_sale = {field for field in fields if not is_price(field)}
        change = with_fields(given, fields)
        return self._write(batch, product, change, now, memory.fields, later, given, off_sale)

    def _named_later(self, batch: Batch, key: str) -> set[str]:
        if self._sourcing:
            return self._sourcing.delivered_later(batch, key)
        return batch.memories.named_after(key, self._arrived_at)

    def _overwrites(self, field: str) -> bool:
        """Whether the source's value is written over a person's."""
        rule = self._rules.write_of(field)
        return self._by_person or (rule is Write.ALWAYS if rule else follows_source(field))

    def _write(
        self,
        batch: Batch,
        product: Product,
        change: ProductChange,
        now: Fields,
        said: Fields,
        later: set[str],
        given: ProductChange,
        overwritten: Container[str] = (),
    ) -> Saved:
        key, notes = sku_key(change.sku), product.notes
        differing = compare(batch.structure, product, change)[0].after
        wanted: Fields = {}
        waiting: dict[str, Problem | None] = {}
        problems = change.problems.copy()

        for field, value in flatten(change).items():
            edited_at = notes.edited.get(field)
            overwrites = field in overwritten or self._overwrites(field)
            if field in later or (overwrites and edited_at and edited_at > self._arrived_at):
                problems += [_located(_OVERTAKEN, change, field)] if field in differing else []
                continue

            batch.proposals.drop(key, field)
            is_edited = edited_at and not (field in said and agrees(said[field], now.get(field)))
            if field not in differing:
                wanted[field] = value
                self._note_agreement(batch, product, field)
            elif is_edited and not overwrites:
                waiting[field] = None
            elif problem := reason_to_hold(self._guard, field, value, now):
                waiting[field] = problem
            else:
                wanted[field] = value

        is_whole = not self._is_current and {"name", "price"} <= given.values.get(ADMIN, {}).keys()
        sending = Sending(
            self._by_person,
            wanted if not self._is_current else _doubtful_counts(product, wanted, self._by_person),
            [field for field in wanted if not (field in overwritten or self._overwrites(field))],
            self._source_of_changes,
            self._catalog.canonical.valid_parts(given) if is_whole else None,
            is_small_delivery=self._updates < MOST_URGENT_LINES,
        )
        rest = replace(with_fields(change, wanted), problems=problems)
        if sending.even_if_same or not differing.keys().isdisjoint(wanted):
            saved = batch.apply(rest, self._cause, sending)
            self._updates += 1
        else:
            saved = self._unchanged(batch, product, rest)
        self._propose(batch, saved, change, waiting)
        return saved

    def _unchanged(self, batch: Batch, product: Product, change: ProductChange) -> Saved:
        """A product that the shop refused to create is tried again with each delivery."""
        if _was_never_created(product):
            return batch.apply(with_fields(change, {}), self._cause, Sending())
        sku = product.document.sku
        return Saved(sku, Result.UNCHANGED, change.origin, change.problems.copy(), product)

    def _note_agreement(self, batch: Batch, product: Product, field: str) -> None:
        """The field holds the source's value, so it is the source's again."""
        if not self._by_person and field in product.notes.edited:
            del product.notes.edited[field]
            batch.touch(product)

    def _propose(
        self,
        batch: Batch,
        saved: Saved,
        change: ProductChange,
        waiting: dict[str, Problem | None] | dict[str, Problem],
    ) -> None:
        """A website's value stands in each of its store views, and waits as one."""
        named, proposed = flatten(change) if waiting else {}, set[str]()
        for field, guard in waiting.items():
            if field in proposed:
                continue
            fields = [one for one in waiting if _is_same_place(batch, one, field)]
            proposed.update(fields)

            offer = with_fields(
                ProductChange(saved.sku, origin=change.origin), {one: named[one] for one in fields}
            )
            proposal = Proposal(field, offer, self._source, self._cause, guard)
            batch.proposals.put(sku_key(saved.sku), proposal)
            saved.proposals = [*saved.proposals, proposal]
            saved.problems = [*saved.problems, _located(guard or _SUGGESTED, change, field)]

    @property
    def _source_of_changes(self) -> str | None:
        return None if self._by_person else self._source


def _was_never_created(product: Product) -> bool:
    return product.state is State.REFUSED and product.in_shop is None


def _fingerprint(problem: Problem) -> str:
    """A cause quotes the value, so another bad value is another fault."""
    return sha256(f"{problem.field}:{problem.cause}".encode(errors="replace")).hexdigest()[:12]


def _with_a_name(change: ProductChange) -> ProductChange:
    defaults = change.values.get(ADMIN, {}) | {"name": change.sku}
    return replace(change, values=change.values | {ADMIN: defaults})


def _is_repeat(said: Fields, field: str, value: Any) -> bool:
    if field not in said:
        return False
    if said[field] == value:
        return True
    is_addition = isinstance(value, Members) and not value.exact
    return is_addition and fold_members(said[field], value) == said[field]


def _additions(said: Any, value: Any) -> Any:
    """Of a list that only adds, the members that the source has sent before are no news."""
    if (
        not isinstance(said, Members)
        or value.exact
        or any(isinstance(one, Compound) for one in value.put)
    ):
        return value
    return replace(value, put=[one for one in value.put if one not in said.put] or value.put)


def _doubtful_counts(product: Product, wanted: Fields, by_person: bool) -> list[str]:
    """Name the counts to send although they equal the hub's: the shop may still act on them."""
    counts = [field for field in wanted if field in COUNTS]
    if not counts:
        return []
    document = product.document
    if by_person and (document.type_id in PARENT_TYPES or not document.stock.get("is_in_stock")):
        # A flag that the shop had set by itself becomes the person's decision.
        return counts

    has_quantity = (wanted.get("stock.qty") or 0) > 0 or "product.sources" in wanted
    may_restock = has_quantity and not document.stock.get("is_in_stock")
    is_stranded = NotForSale.STRANDED in product.not_for_sale
    hides_sales = any(not COUNTS.isdisjoint(flatten(one.change)) for one in product.pending_changes)
    return counts if may_restock or is_stranded or hides_sales else []


def _is_same_place(batch: Batch, one: str, other: str) -> bool:
    (code, store), (other_code, other_store) = split_field(one), split_field(other)
    attribute = batch.structure.attributes.get(code)
    if one == other or code != other_code or attribute is None or attribute.scope != "website":
        return one == other
    first, second = batch.structure.store(store), batch.structure.store(other_store)
    return bool(first and second and first.website_id == second.website_id)


def _located(problem: Problem, change: ProductChange, field: str | None = None) -> Problem:
    return replace(problem, field=field, sku=change.sku, origin=change.origin)


def _joined(results: list[Saved]) -> Saved:
    first, *rest = results
    for saved in rest:
        first = replace(
            saved,
            result=Result.UPDATED if first.after else saved.result,
            before=first.before | saved.before,
            after=first.after | saved.after,
            problems=list(dict.fromkeys((*first.problems, *saved.problems))),
            proposals=[*first.proposals, *saved.proposals],
            is_written=first.is_written or saved.is_written,
        )
    return first
