"""Taking a file's lines into the catalog, a batch at a time, or saying what that would do."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skuway.hub.catalog.attribute_files import store_files
from skuway.hub.catalog.batch import Batch
from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.rows import BATCH, existing_keys
from skuway.hub.catalog.structure import refresh_structure
from skuway.hub.catalog.tables import waiting as waiting_changes
from skuway.hub.catalog.waiting import first_waiting, nudge_waiting, overtake_waiting
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.follow.looking import catch_up
from skuway.hub.intake.contents import Contents
from skuway.hub.intake.delivery import Delivery, follows_source
from skuway.hub.intake.forecast import Forecast
from skuway.hub.intake.guards.files import Trial, warnings_of_hold
from skuway.hub.intake.guards.renaming import is_first_delivery, new_name, renamings
from skuway.hub.intake.late_images import fetch_later
from skuway.hub.intake.mapping.parking import Parked, park, unmapped_problem
from skuway.hub.intake.mapping.terms import Term, TermKind
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.matching import MISSING, NO_PRODUCT, UNMATCHED, Matching, sku_taken
from skuway.hub.intake.new_categories import NEW_CATEGORY, will_be_created, without_new_categories
from skuway.hub.intake.sources import MAGENTO_FORM
from skuway.hub.intake.suppliers.rules import Only
from skuway.hub.intake.suppliers.store import Supplier, find_supplier
from skuway.hub.intake.uploads import source_for
from skuway.product.batches import change_bytes, sized_batches
from skuway.product.change import ADMIN, Action, ProductChange, sku_key
from skuway.product.fields import flatten, only, without
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.pending import for_existing
from skuway.product.problem import Problem
from skuway.product.references import children_of
from skuway.product.spreadsheet_damage import damage
from skuway.product.values import shown
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

WAITING, HELD, SUGGESTED = "waiting", "held", "suggested"
PASSED_OVER = "passed_over"


class Line(Struct):
    given: ProductChange
    """In the supplier's own words."""
    change: ProductChange | None
    """What can go on now, in the shop's terms."""
    unknown: list[Term]


class Taker:
    def __init__(
        self,
        view: ShopView,
        translator: Translator,
        source: str,
        cause: Cause,
        arrived_at: datetime,
        draft: Supplier | None = None,
    ) -> None:
        """A `draft` is tried in place of the saved supplier of its name."""
        self._view, self._catalog = view, view.catalog
        self._translator = translator
        self._source = source
        self._never_created: set[str] = set()
        """The keys of the new products that this file's lines have had refused so far."""
        self._cause = replace(cause, arrived_at=arrived_at)
        self._delivery = Delivery(
            view.catalog, source, cause, arrived_at, is_current=view.is_current, draft=draft
        )

        supplier = self._delivery.supplier
        self._only = supplier.rules.only if supplier else None
        # A first delivery is held whole instead, and a match by attribute leaves no doubt.
        self._refuses_strangers = (
            supplier is not None
            and not supplier.layout.match_by
            and not is_first_delivery(self._catalog.tenant, source, arrived_at)
        )
        self.passed_over = 0
        """How many changes the last dry run passed over."""
        self._left_out: set[str] = set()
        """The keys of the rows so far that no product stands for, and no parent may name."""

    def prepare(self, changes: list[ProductChange], *, dry_run: bool = False) -> list[Line]:
        """Read the shop, translate and download. Do it before opening a transaction.

        A change that the supplier's rules pass over gets no line.
        """
        skus = [change.sku for change in changes]
        self._view.refresh(skus)
        existing = existing_keys(self._catalog.tenant, skus)
        changes = [one for one in changes if not self._passes_over(one, existing)]
        if not dry_run:
            store_files(self._catalog.tenant, changes)
        lines = [self._line(change, sku_key(change.sku) in existing) for change in changes]

        going = [line for line in lines if line.change]
        prepared = self._catalog.prepare(
            (one.change for one in going if one.change), dry_run=dry_run
        )
        for line, change in zip(going, prepared, strict=True):
            line.change = change
        return lines

    def take(self, lines: list[Line], *, dry_run: bool = False) -> list[Saved]:
        tenant, results, parked = self._catalog.tenant, [], list[Parked]()
        with self._catalog.batch((line.given.sku for line in lines), dry_run=dry_run) as batch:
            keys = [sku_key(line.given.sku).replace("\0", "") for line in lines]
            waiting = set(first_waiting(tenant, keys))
            overtaking: dict[str, set[str]] = {}
            for key, line in zip(keys, lines, strict=True):
                saved = self._take(batch, line, is_behind=key in waiting)
                if key in waiting:
                    fields = fields_taken(line.change, saved)
                    overtaking.setdefault(key, set()).update(fields)
                    for earlier in (one for one in parked if sku_key(one.change.sku) == key):
                        earlier.done.extend(fields)
                if saved.is_waiting:
                    done = list(flatten(line.change)) if line.change and saved.product else []
                    parked.append(Parked(line.given, line.unknown, done))
                    waiting.add(key)
                results.append(saved)
            if not dry_run:
                if overtaking:
                    later = {key: (None, fields) for key, fields in overtaking.items()}
                    overtake_waiting(tenant, self._cause.job_id, later)
                    nudge_waiting(tenant, waiting_changes.c.sku_key.in_(overtaking))
                park(tenant, self._source, self._cause, parked)
                sent = (line.given for line in lines)
                fetch_later(tenant, self._cause, zip(sent, results, strict=True))
        return results

    def dry_run(self, changes: Iterable[ProductChange]) -> Iterator[Saved]:
        """A product that would wait for a mapping is refused, but keeps its differences."""
        self._never_created.clear()
        self.passed_over = 0
        for some in batches_of(changes):
            lines = self.prepare(some, dry_run=True)
            self.passed_over += len(some) - len(lines)
            for saved in self.take(lines, dry_run=True):
                if saved.is_waiting:
                    saved.result = Result.REFUSED
                elif saved.result is Result.UNCHANGED and _gains_category(saved):
                    saved.result = Result.UPDATED
                yield saved

    def _passes_over(self, change: ProductChange, existing: set[str]) -> bool:
        if self._only is None:
            return False
        key, codes = sku_key(change.sku), {one.code for one in change.problems if not one.warning}
        if not codes.isdisjoint(NO_PRODUCT):
            return self._only is Only.UPDATE and not codes.isdisjoint(UNMATCHED)
        if self._only is Only.CREATE:
            return key in existing

        # A damaged SKU may be that of a product which waits for its update.
        is_new = bool(key) and key not in existing and not damage(change.sku, is_sku=True)
        if is_new:
            self._left_out.add(key)
        return is_new

    def _line(self, given: ProductChange, exists: bool) -> Line:
        if any(problem.code in NO_PRODUCT for problem in given.problems):
            return Line(given, None, [])
        given = given.edits if exists and given.edits else replace(given, edits=None)
        if self._source == MAGENTO_FORM:
            return Line(given, self._as_direct_import(given), [])

        translated = self._translator.translate(given)
        if translated.unknown and exists and given.new_only:
            translated = self._translator.translate(for_existing(given))
        change, unknown = translated.change, translated.unknown

        # A product that would be refused anyway is refused now.
        if not unknown or not all(one.warning for one in self._catalog.problems_of(change)):
            return Line(given, change, [])
        if not exists:
            return Line(given, None, unknown)

        rest = without(change, translated.incomplete)
        if any(term.kind is TermKind.ATTRIBUTE_SET for term in unknown):
            # The other values may belong to the new set alone.
            rest = only(
                rest, [one for one in flatten(rest) if follows_source(one) or one == "status"]
            )
        return Line(given, rest, unknown)

    def _as_direct_import(self, given: ProductChange) -> ProductChange:
        """Nothing waits for a mapping. Only in a dry run are categories still to be created."""
        known = self._translator.if_known(given)
        change, paths = without_new_categories(self._catalog.structure, known)
        problems = [*change.problems, *(will_be_created(change, path) for path in paths)]
        return replace(change, refuses_taken_url_key=True, problems=problems)

    def _with_refused_children(self, change: ProductChange) -> ProductChange:
        """The shop would only say that the child is missing."""
        for sku, field in children_of(change).items() if self._never_created else ():
            if sku_key(sku) in self._never_created:
                cause = Message("Its child %(child)s was refused.", child=shown(sku))
                remedy = Message("Correct the child, and import both again.")
                problem = Problem("unknown_child", cause, remedy, field, change.sku, change.origin)
                return replace(change, problems=[problem, *change.problems])
        return change

    def _not_its_product(self, batch: Batch, given: ProductChange) -> list[Problem]:
        if any(problem.code in NO_PRODUCT for problem in given.problems):
            return given.problems

        key = sku_key(given.sku)
        product = batch.present(key) if self._refuses_strangers else None
        if not product or self._source in batch.memories.of(key) or not new_name(product, given):
            return []
        self._left_out.add(key)
        remedy = Message(
            "If it is the same, give it the supplier's name for it once. If not, give the supplier"
            " a SKU prefix, or match by another attribute."
        )
        return [replace(sku_taken(product, remedy), sku=given.sku, origin=given.origin)]

    def _take(self, batch: Batch, line: Line, *, is_behind: bool) -> Saved:
        given, change = line.given, line.change
        if refusal := self._not_its_product(batch, given):
            return Saved(given.sku, Result.REFUSED, given.origin, refusal)
        if change and change.variants and self._left_out:
            kept = [v for v in change.variants.put if sku_key(str(v.product)) not in self._left_out]
            change = replace(change, variants=replace(change.variants, put=kept))

        problems = [unmapped_problem(given, term) for term in line.unknown]
        if is_behind and change and not batch.present(sku_key(given.sku)) and _only_updates(change):
            change, problems = None, [_behind(given)]

        if change is None:
            return Saved(given.sku, Result.UNCHANGED, given.origin, problems, is_waiting=True)
        key = sku_key(given.sku)
        saved = self._delivery.take(batch, self._with_refused_children(change))
        if saved.result is Result.REFUSED and not batch.present(key):
            self._never_created.add(key)
        else:
            self._never_created.discard(key)

        if problems and saved.result is not Result.REFUSED:
            saved.problems, saved.is_waiting = [*saved.problems, *problems], True
        return saved


def batches_of(changes: Iterable[ProductChange]) -> Iterator[list[ProductChange]]:
    return sized_batches(changes, BATCH, change_bytes)


def fields_taken(change: ProductChange | None, saved: Saved) -> list[str]:
    is_taken = saved.product is not None and saved.result is not Result.REFUSED
    return list(flatten(change)) if change and is_taken else []


def counts_of(results: list[Saved]) -> Counter[str]:
    """Count each product once, and besides that the values which wait for a person."""
    counts = Counter[str](WAITING if saved.is_waiting else saved.result for saved in results)
    counts.update(HELD if one.guard else SUGGESTED for saved in results for one in saved.proposals)
    return counts


def start_matching(
    view: ShopView, source: str, contents: Contents, name: str, arrived_at: datetime
) -> Matching:
    supplier = find_supplier(view.catalog.tenant, source)
    if supplier and supplier.layout.match_by:
        catch_up(view)
    return Matching(view.catalog, supplier, contents, name, arrived_at)


def trial_of(
    view: ShopView, source: str, matching: Matching, taker: Taker, arrived_at: datetime
) -> Trial:
    supplier = matching.supplier
    renamed = list(renamings(view, supplier, arrived_at, matching.changes())) if supplier else []
    return Trial(source, matching.most_changes, matching.with_absences, taker.dry_run, renamed)


@contextmanager
def preview(
    tenant: Tenant, source: str, path: Path, name: str, action: Action = Action.UPSERT
) -> Iterator[tuple[Contents, Iterator[Saved]]]:
    """Lend a file's contents, and a result for each product. Raises Unreadable.

    The contents' warnings and counts are complete once the last result has been read.
    """
    catalog = Catalog(tenant, refresh_structure(tenant))
    translator = Translator(tenant, source, catalog.structure)
    contents = source_for(tenant, source, action).read(path, name, translator)
    with ShopView(catalog) as view:
        matching = start_matching(view, source, contents, name, at := now())
        taker = Taker(view, translator, source, Cause(Kind.FILE, ""), at)
        holds = warnings_of_hold(tenant, trial_of(view, source, matching, taker, at))
        warnings = [*contents.warnings, *holds]
        contents = dataclasses.replace(contents, warnings=warnings)

        def results() -> Iterator[Saved]:
            yield from taker.dry_run(matching.with_absences())
            warnings.extend(matching.warnings())
            counts = {PASSED_OVER: taker.passed_over, MISSING: len(matching.missing())}
            contents.counts.update(+Counter(counts))

        forecast = Forecast(view, refuses_made_keys=source == MAGENTO_FORM)
        yield contents, forecast.checked(results())


def _gains_category(saved: Saved) -> bool:
    return any(problem.code == NEW_CATEGORY for problem in saved.problems)


def _only_updates(change: ProductChange) -> bool:
    is_sound = all(problem.warning for problem in change.problems)
    return is_sound and not {"name", "price"} <= change.values.get(ADMIN, {}).keys()


def _behind(change: ProductChange) -> Problem:
    cause = Message(
        "The line that creates this product waits for a mapping, so this one waits with it."
    )
    return Problem("unmapped", cause, sku=change.sku, origin=change.origin)
