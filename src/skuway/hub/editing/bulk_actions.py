"""One action on every product of a selection: its preview, and the job that does it."""

from decimal import ROUND_HALF_UP, Decimal
from enum import StrEnum
from itertools import islice
from tempfile import TemporaryFile
from typing import Any

from msgspec import Struct

from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.rows import batches, get_products, lock_catalog
from skuway.hub.catalog.search.fields import Field, FieldKind, value_in
from skuway.hub.catalog.search.filters import known_field, known_option
from skuway.hub.catalog.search.finder import Finder, Selection, known_store
from skuway.hub.editing.edits import Edit, Editing, cause_of, record_results
from skuway.product import values
from skuway.product.change import ADMIN, Action, Category, Members, ProductChange, Value
from skuway.product.fields import FieldChange, split_field
from skuway.product.message import Message
from skuway.product.outcome import Difference, Result
from skuway.product.pending import DISABLED, ENABLED
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.storage.installation import Tenant

SAMPLE = 8
BATCH = 250
"""Small, since a person's own save waits for the batch that is being written."""

CENT = Decimal("0.01")


class Operation(StrEnum):
    SET = "set"
    CLEAR = "clear"
    CHANGE_BY_PERCENT = "change_by_percent"
    CHANGE_BY_AMOUNT = "change_by_amount"
    ADD_CATEGORY = "add_category"
    REMOVE_CATEGORY = "remove_category"
    ADD_WEBSITE = "add_website"
    REMOVE_WEBSITE = "remove_website"
    ENABLE = "enable"
    DISABLE = "disable"
    DELETE = "delete"


class BulkAction(Struct, omit_defaults=True):
    operation: Operation
    field: str | None = None
    value: Value = None
    store: str = ADMIN


class Sampled(Struct):
    sku: str
    name: str
    result: Result
    differences: list[Difference]
    problems: list[Problem]


class Preview(Struct):
    count: int
    sample: list[Sampled]


class CountChanged(Refused):
    """The selection no longer holds as many products as its preview showed."""


_TITLES = {
    Operation.SET: Message("Set %(field)s"),
    Operation.CLEAR: Message("Clear %(field)s"),
    Operation.CHANGE_BY_PERCENT: Message("Change %(field)s by %(value)s%%"),
    Operation.CHANGE_BY_AMOUNT: Message("Change %(field)s by %(value)s"),
    Operation.ADD_CATEGORY: Message("Add to a category"),
    Operation.REMOVE_CATEGORY: Message("Remove from a category"),
    Operation.ADD_WEBSITE: Message("Add to a website"),
    Operation.REMOVE_WEBSITE: Message("Remove from a website"),
    Operation.ENABLE: Message("Enable products"),
    Operation.DISABLE: Message("Disable products"),
    Operation.DELETE: Message("Delete products"),
}


class Changer:
    """Makes each product's change. Raises Refused at once for an action that none could take."""

    def __init__(self, editing: Editing, action: BulkAction) -> None:
        self._editing = editing
        self._action = action
        self._store = known_store(editing.catalog.structure, action.store)

        if problems := editing.catalog.problems_of(self(ProductChange("trial"))):
            problem = problems[0]
            raise values.refusal(problem.code, problem.field, problem.cause, problem.remedy)

    def __call__(self, product: ProductChange) -> ProductChange:
        match self._action.operation:
            case Operation.SET:
                return self._setting(product, self._field, self._value)
            case Operation.CLEAR:
                return self._setting(product, self._field, None)
            case Operation.ENABLE:
                return self._setting(product, self._editing.fields["status"], ENABLED)
            case Operation.DISABLE:
                return self._setting(product, self._editing.fields["status"], DISABLED)
            case Operation.CHANGE_BY_PERCENT | Operation.CHANGE_BY_AMOUNT:
                return self._repricing(product)
            case Operation.ADD_CATEGORY | Operation.REMOVE_CATEGORY:
                category = Category(self._member_of("category_ids"))
                return ProductChange(product.sku, categories=self._members(category))
            case Operation.ADD_WEBSITE | Operation.REMOVE_WEBSITE:
                website = self._member_of("website_ids")
                return ProductChange(product.sku, websites=self._members(website))
            case Operation.DELETE:
                return ProductChange(product.sku, Action.DELETE)

    @property
    def _field(self) -> Field:
        return known_field(self._editing.fields, self._action.field or "")

    @property
    def _value(self) -> Value:
        if self._action.value in (None, "", []):
            raise values.refusal("missing_value", "value", Message("This action needs a value."))
        return self._action.value

    def _member_of(self, code: str) -> int:
        return int(known_option(self._editing.fields[code], str(self._value)))

    def _members(self, member: Any) -> Members[Any]:
        is_added = self._action.operation in (Operation.ADD_CATEGORY, Operation.ADD_WEBSITE)
        return Members(put=[member]) if is_added else Members(remove=[member])

    def _setting(self, product: ProductChange, field: Field, value: Value) -> ProductChange:
        """A product that cannot have the attribute is left as it is."""
        structure = self._editing.catalog.structure
        if product.values and not field.suits(product, structure):
            return ProductChange(product.sku)
        return self._editing.change(Edit(product.sku, {field.code: value}, self._store))

    def _repricing(self, product: ProductChange) -> ProductChange:
        field, step = self._field, values.number("value", self._value, signed=True)
        if field.kind is not FieldKind.PRICE:
            raise values.refusal(
                "not_a_price", field.code, Message("%(code)s is not a price.", code=field.code)
            )

        price = value_in(product, self._store, field.code)
        if price is None:
            return ProductChange(product.sku)

        before = values.number(field.code, price)
        if self._action.operation is Operation.CHANGE_BY_AMOUNT:
            return self._setting(product, field, before + step)
        return self._setting(product, field, _to_the_cent(before + before * step / 100))


def _to_the_cent(amount: Decimal) -> Decimal:
    # What is too large to round is refused by the catalog, for that product alone.
    return amount.quantize(CENT, ROUND_HALF_UP) if abs(amount) < values.LARGEST_DECIMAL else amount


def preview(tenant: Tenant, selection: Selection, action: BulkAction) -> Preview:
    editing, finder = Editing(tenant), Finder(tenant, selection)
    changer = Changer(editing, action)
    products = [found.product.document for found in finder.page(limit=SAMPLE).found]
    cause = Cause(Kind.BULK_ACTION, "preview")

    sample = []
    results = editing.catalog.save(map(changer, products), cause, dry_run=True)
    for product, saved in zip(products, results, strict=True):
        name = str(value_in(product, finder.store, "name") or "")
        differences = editing.wording.differences(_as_seen(product, saved))
        sample.append(Sampled(product.sku, name, saved.result, differences, saved.problems))
    return Preview(finder.count(), sample)


def _as_seen(product: ProductChange, saved: Saved) -> list[FieldChange]:
    """A store view without a value of its own showed the default one."""
    changes = saved.changes if saved.result is Result.UPDATED else []
    for change in changes:
        code, store = split_field(change.field)
        if store != ADMIN:
            change.before = value_in(product, store, code)
    return changes


class Work(Struct):
    action: BulkAction
    skus: str
    """The digest of a stored file with a SKU on each line."""
    count: int


def start(
    tenant: Tenant,
    selection: Selection,
    action: BulkAction,
    actor: str,
    expected_count: int | None = None,
) -> int:
    """Queue the action for the products that match now: one that comes later is left alone."""
    Changer(Editing(tenant), action)

    with TemporaryFile() as listed:
        count = 0
        for skus in batches(Finder(tenant, selection).skus()):
            listed.write("".join(f"{sku}\n" for sku in skus).encode())
            count += len(skus)

        if expected_count not in (None, count):
            cause = Message(
                "%(count)s products match now, and the preview showed %(expected_count)s.",
                count=count,
                expected_count=expected_count,
            )
            raise CountChanged(
                Problem("count_changed", cause, Message("Preview the action again."))
            )
        file = tenant.files.put(listed)

    title = Message(_TITLES[action.operation], field=action.field, value=action.value)
    work = Work(action, file.digest, count)
    return run_bulk_action.enqueue(tenant, work, title=title, actor=actor, files={"skus.txt": file})


@job_kind("bulk_action", Work, lane="bulk-actions")
def run_bulk_action(job: Job, work: Work) -> None:
    """A batch commits with the job's place, so no price is ever changed twice."""
    editing = Editing(job.tenant)
    changer = Changer(editing, work.action)
    cause = cause_of(job, Kind.BULK_ACTION)
    done = job.checkpoint(int) or 0

    with job.tenant.files.open(work.skus) as lines:
        for batch in batches(islice(lines, done, None), BATCH):
            skus = [line.decode().strip() for line in batch]
            editing.look_at_shop(skus)
            with job.write() as connection:
                lock_catalog(connection, job.tenant)
                current = get_products(job.tenant, skus).values()
                changes = [changer(one.document) for one in current if not one.deleted]
                record_results(job, editing.write(changes, cause, {}))

                done += len(batch)
                job.progress(done, work.count)
                job.save_checkpoint(done)
