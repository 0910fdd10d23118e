"""Holding a file that would do damage until a person has seen its differences."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import func, select

from skuway.formats.spreadsheet import write_rows
from skuway.formats.table import open_table
from skuway.hub.catalog.records import Saved
from skuway.hub.catalog.structure import current_structure
from skuway.hub.catalog.tables import products
from skuway.hub.intake.guards import off_sale
from skuway.hub.intake.guards.off_sale import OFF_SALE
from skuway.hub.intake.guards.prices import PRICE_CUT, PRICES, ZERO_PRICE, is_cut, price_in_force
from skuway.hub.intake.guards.renaming import RENAMING
from skuway.product.change import ProductChange, sku_key
from skuway.product.fields import FieldChange, flatten, split_field
from skuway.product.message import Message, joined
from skuway.product.outcome import Result
from skuway.product.pending import DISABLED
from skuway.product.problem import Problem
from skuway.product.wording import Wording
from skuway.runtime.jobs.job import Hold, Job
from skuway.runtime.jobs.records import list_files
from skuway.runtime.settings.guards import Guard
from skuway.runtime.storage.installation import Tenant

DIFFERENCES = "guard-differences.csv"

DISABLING = "guard_disabling"

_PROBLEMS_LISTED = 1000
_CELL_CHARACTERS = 300
_REMEDY = Message("Approve or reject the job.")


class HeldDifference(Struct):
    """A row of DIFFERENCES."""

    sku: str
    field: str
    before: str
    after: str
    guard: str
    """The code of the guard that it counts towards, if any."""


Changes = Callable[[], Iterable[ProductChange]]
DryRun = Callable[[Iterable[ProductChange]], Iterable[Saved]]


class Trial(NamedTuple):
    """A file as the guards try it."""

    source: str
    most_changes: int
    changes: Changes
    dry_run: DryRun
    renamings: list[Problem]


def hold_if_harmful(job: Job, trial: Trial) -> None:
    """Raise Hold, with all of the file's differences attached to the job, if a guard trips."""
    guard = job.tenant.settings.guards.of(trial.source)
    too_many = _too_many_off_sale(job.tenant, trial)
    if not (too_many or trial.renamings or guard.judges_whole_files):
        return

    wording = Wording(current_structure(job.tenant))
    watch = _Watch(guard, wording, trial.renamings, counts_off_sale=bool(too_many))
    with TemporaryDirectory(prefix="skuway-") as folder:
        path = Path(folder, DIFFERENCES)
        differences = watch.differences(trial.dry_run(trial.changes()))
        write_rows(path, HeldDifference.__struct_fields__, differences)

        reasons = watch.reasons(_count_enabled(job.tenant)) | (
            {OFF_SALE: too_many} if too_many else {}
        )
        if not reasons:
            return
        with path.open("rb") as file:
            job.attach(DIFFERENCES, file)

    job.report(problem for code in reasons for problem in watch.problems[code])
    raise Hold(joined(reasons.values()))


def warnings_of_hold(tenant: Tenant, trial: Trial) -> list[Problem]:
    """For a dry run: why the file would be held whole."""
    guard = tenant.settings.guards.of(trial.source)
    reasons = {OFF_SALE: _too_many_off_sale(tenant, trial)}
    if guard.judges_whole_files or trial.renamings:
        wording = Wording(current_structure(tenant))
        watch = _Watch(guard, wording, trial.renamings, counts_off_sale=False)
        if guard.judges_whole_files:
            deque(watch.differences(trial.dry_run(trial.changes())), maxlen=0)
        reasons |= watch.reasons(_count_enabled(tenant))
    remedy = Message("The file would be held until someone approves it.")
    return [Problem(code, cause, remedy, warning=True) for code, cause in reasons.items() if cause]


def _too_many_off_sale(tenant: Tenant, trial: Trial) -> str | None:
    guard = tenant.settings.guards.of(trial.source)
    if not off_sale.can_trip(tenant, guard, trial.most_changes):
        return None
    results = trial.dry_run(filter(off_sale.may_take_off_sale, trial.changes()))
    return off_sale.reason_to_hold(tenant, trial.source, guard, results)


def held_differences(tenant: Tenant, job_id: int, limit: int) -> list[HeldDifference]:
    """Return the first differences that count towards a guard."""
    digests = [file.digest for file in list_files(tenant, job_id) if file.name == DIFFERENCES]
    if not digests:
        return []
    with tenant.files.local_copy(digests[0], DIFFERENCES) as path:
        rows = (HeldDifference(*row.cells) for row in open_table(path).scan())
        return list(islice((row for row in rows if row.guard), limit))


class _Watch:
    def __init__(
        self, guard: Guard, wording: Wording, renamings: list[Problem], *, counts_off_sale: bool
    ) -> None:
        self._counts_off_sale = counts_off_sale
        self._wording = wording
        self._guard = guard
        self._products: Counter[str] = Counter()
        self.problems: dict[str, list[Problem]] = defaultdict(list)
        self.problems[RENAMING] = renamings[:_PROBLEMS_LISTED]
        self._renamed = {(sku_key(one.sku or ""), one.field) for one in renamings}

    def differences(self, dry_run: Iterable[Saved]) -> Iterator[tuple[str, ...]]:
        for saved in dry_run:
            harms: dict[str, Problem] = {}
            for change in saved.changes:
                problem = self._harm(saved, change)
                if problem:
                    harms.setdefault(problem.code, problem)
                is_renamed = (sku_key(saved.sku), change.field) in self._renamed
                worded = self._wording.difference(change)
                before, after = _written(worded.before), _written(worded.after)
                yield (
                    saved.sku,
                    change.field.removeprefix("product."),
                    before,
                    after,
                    problem.code if problem else RENAMING if is_renamed else "",
                )

            for code, problem in harms.items():
                self._products[code] += 1
                if self._products[code] <= _PROBLEMS_LISTED:
                    self.problems[code].append(problem)

    def reasons(self, enabled: int) -> dict[str, str]:
        guard, counts, reasons = self._guard, self._products, dict[str, str]()
        if self._renamed:
            reasons[RENAMING] = Message(
                "It is the supplier's first delivery, and would rename products of another origin"
                " (products: %(count)s).",
                count=len(self._renamed),
            )
        if counts[PRICE_CUT]:
            reasons[PRICE_CUT] = Message(
                "It cuts prices by more than %(max_price_cut_percent)s%% (products: %(counts)s).",
                max_price_cut_percent=f"{guard.max_price_cut_percent:g}",
                counts=counts[PRICE_CUT],
            )
        if counts[ZERO_PRICE]:
            reasons[ZERO_PRICE] = Message(
                "It sets prices to zero (products: %(counts)s).", counts=counts[ZERO_PRICE]
            )
        if 100 * counts[DISABLING] > (guard.max_disabled_percent or 0) * enabled:
            reasons[DISABLING] = Message(
                "It disables more than %(max_disabled_percent)s%% of the catalog (products:"
                " %(counts)s of %(enabled)s).",
                max_disabled_percent=f"{guard.max_disabled_percent:g}",
                counts=counts[DISABLING],
                enabled=enabled,
            )
        return reasons

    def _harm(self, saved: Saved, change: FieldChange) -> Problem | None:
        name, _ = split_field(change.field)
        found = None
        if name in PRICES and saved.result is not Result.DELETED:
            found = self._price_harm(saved, change)
        elif self._counts_off_sale and change.field == off_sale.takes_off_sale(saved):
            found = OFF_SALE, Message("The product would be taken off sale.")
        elif self._guard.max_disabled_percent is not None and _disables(saved, change, name):
            found = DISABLING, Message("The product would be taken off sale.")

        if found is None:
            return None
        return Problem(*found, _REMEDY, change.field, saved.sku, saved.origin, warning=True)

    def _price_harm(self, saved: Saved, change: FieldChange) -> tuple[str, str] | None:
        is_cleared = change.field == "price" and change.after is None and change.before
        if self._guard.zero_prices and (change.after == 0 or is_cleared):
            return ZERO_PRICE, Message("The price would be zero.")

        limit = self._guard.max_price_cut_percent
        if limit is None or change.after is None or saved.product is None:
            return None
        earlier = flatten(saved.product.document) | {change.field: None} | saved.before
        before = price_in_force(change.field, earlier)
        if before and is_cut(before, change.after, limit):
            return PRICE_CUT, Message(
                "The price would fall from %(before)s to %(after)s.",
                before=before,
                after=change.after,
            )
        return None


def _disables(saved: Saved, change: FieldChange, name: str) -> bool:
    if name != "status" or change.before == DISABLED:
        return False
    if saved.result is Result.DELETED:
        return True
    is_new = saved.product is not None and saved.product.version == 1
    return change.after == DISABLED and saved.result is not Result.CREATED and not is_new


def _count_enabled(tenant: Tenant) -> int:
    query = select(func.count()).select_from(products)
    query = query.filter_by(tenant=tenant.name, is_enabled=True, deleted=False)
    with tenant.database.read() as connection:
        return connection.execute(query).scalar_one()


def _written(value: object) -> str:
    return "" if value is None else str(value)[:_CELL_CHARACTERS]
