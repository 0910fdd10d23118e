"""Holding a file that would do damage until a person has seen its differences."""

from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from sqlalchemy import func, select

from skuway.formats.spreadsheet import write_rows
from skuway.formats.table import open_table
from skuway.hub.catalog.fields import FieldChange, split_field
from skuway.hub.catalog.records import Saved
from skuway.hub.catalog.revision import DISABLED
from skuway.hub.catalog.tables import products
from skuway.hub.differences import Wording
from skuway.hub.structure import current_structure
from skuway.product.change import ADMIN
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.job import Hold, Job
from skuway.runtime.jobs.records import list_files
from skuway.runtime.settings.guards import Guard

DIFFERENCES = "guard-differences.csv"

PRICE_CUT = "guard_price_cut"
ZERO_PRICE = "guard_zero_price"
DISABLING = "guard_disabling"

_PROBLEMS_LISTED = 1000
_CELL_CHARACTERS = 300
_REMEDY = "Approve or reject the job."


class HeldDifference(Struct):
    """A row of DIFFERENCES."""

    sku: str
    field: str
    before: str
    after: str
    guard: str
    """The code of the guard that it counts towards, if any."""


def hold_if_harmful(job: Job, guard: Guard, dry_run: Iterable[Saved]) -> None:
    """Raise Hold, with all of the file's differences attached to the job, if a guard trips."""
    watch = _Watch(guard, Wording(current_structure(job.tenant)))
    with TemporaryDirectory(prefix="skuway-") as folder:
        path = Path(folder, DIFFERENCES)
        write_rows(path, HeldDifference.__struct_fields__, watch.differences(dry_run))

        reasons = watch.reasons(_count_enabled(job.tenant))
        if not reasons:
            return
        with path.open("rb") as file:
            job.attach(DIFFERENCES, file)

    job.report(problem for code in reasons for problem in watch.problems[code])
    raise Hold(" ".join(reasons.values()))


def held_differences(tenant: Tenant, job_id: int, limit: int) -> list[HeldDifference]:
    """Return the first differences that count towards a guard."""
    digests = [file.digest for file in list_files(tenant, job_id) if file.name == DIFFERENCES]
    if not digests:
        return []
    with tenant.files.local_copy(digests[0], DIFFERENCES) as path:
        rows = (HeldDifference(*row.cells) for row in open_table(path).scan())
        return list(islice((row for row in rows if row.guard), limit))


class _Watch:
    def __init__(self, guard: Guard, wording: Wording) -> None:
        self._wording = wording
        self._guard = guard
        self._products: Counter[str] = Counter()
        self.problems: dict[str, list[Problem]] = {PRICE_CUT: [], ZERO_PRICE: [], DISABLING: []}

    def differences(self, dry_run: Iterable[Saved]) -> Iterator[tuple[str, ...]]:
        for saved in dry_run:
            harms: dict[str, Problem] = {}
            for change in saved.changes:
                problem = self._harm(saved, change)
                if problem:
                    harms.setdefault(problem.code, problem)
                worded = self._wording.difference(change)
                before, after = _written(worded.before), _written(worded.after)
                yield (
                    saved.sku,
                    change.field.removeprefix("product."),
                    before,
                    after,
                    problem.code if problem else "",
                )

            for code, problem in harms.items():
                self._products[code] += 1
                if self._products[code] <= _PROBLEMS_LISTED:
                    self.problems[code].append(problem)

    def reasons(self, enabled: int) -> dict[str, str]:
        guard, counts, reasons = self._guard, self._products, {}
        if counts[PRICE_CUT]:
            reasons[PRICE_CUT] = (
                f"It cuts prices by more than {guard.max_price_cut_percent:g}%"
                f" (products: {counts[PRICE_CUT]})."
            )
        if counts[ZERO_PRICE]:
            reasons[ZERO_PRICE] = f"It sets prices to zero (products: {counts[ZERO_PRICE]})."
        if 100 * counts[DISABLING] > (guard.max_disabled_percent or 0) * enabled:
            reasons[DISABLING] = (
                f"It disables more than {guard.max_disabled_percent:g}% of the catalog"
                f" (products: {counts[DISABLING]} of {enabled})."
            )
        return reasons

    def _harm(self, saved: Saved, change: FieldChange) -> Problem | None:
        name, store = split_field(change.field)
        found = None
        if name in ("price", "special_price") and saved.result is not Result.DELETED:
            found = self._price_harm(saved, change, name, store)
        elif self._guard.max_disabled_percent is not None and _disables(saved, change, name):
            found = DISABLING, "The product would be taken off sale."

        if found is None:
            return None
        return Problem(*found, _REMEDY, change.field, saved.sku, saved.origin, warning=True)

    def _price_harm(
        self, saved: Saved, change: FieldChange, name: str, store: str
    ) -> tuple[str, str] | None:
        is_cleared = change.field == "price" and change.after is None and change.before
        if self._guard.zero_prices and (change.after == 0 or is_cleared):
            return ZERO_PRICE, "The price would be zero."

        before = change.before or _price_in_force(saved, name, store)
        limit = self._guard.max_price_cut_percent
        if limit is None or not before or change.after is None:
            return None
        if 100 * (before - change.after) > Decimal(str(limit)) * before:
            return PRICE_CUT, f"The price would fall from {before} to {change.after}."
        return None


def _price_in_force(saved: Saved, name: str, store: str) -> Decimal | None:
    """Return what a first special price, or a store view's first price, takes the place of."""
    if saved.product is None or (name, store) == ("price", ADMIN):
        return None
    defaults = saved.product.document.values.get(ADMIN, {})
    price = saved.before.get("price", defaults.get("price"))
    return None if price is None else Decimal(str(price))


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
