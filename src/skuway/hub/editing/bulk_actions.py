"""One action on every product of a selection: its preview, and the job that does it."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from tempfile import TemporaryFile

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import select

from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.rows import batches, get_products, lock_catalog
from skuway.hub.catalog.search.fields import value_in
from skuway.hub.catalog.search.finder import Finder, Selection
from skuway.hub.editing.cautions import add_cautions
from skuway.hub.editing.decisions import Chosen, decide, list_waiting_values
from skuway.hub.editing.edits import Editing, cause_of, record_results
from skuway.hub.editing.operations import (
    ON_SUGGESTIONS,
    REACH_VARIANTS,
    BulkAction,
    Changer,
    Operation,
)
from skuway.product import limits
from skuway.product.change import ADMIN, ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.product.fields import FieldChange, split_field
from skuway.product.message import Message
from skuway.product.outcome import Difference, Result
from skuway.product.problem import Problem, Refused
from skuway.product.values import refusal
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

SAMPLE = 8
BATCH = 250
"""Small, since a person's own save waits for the batch that is being written."""


class Sampled(Struct):
    sku: str
    name: str
    result: Result
    differences: list[Difference]
    problems: list[Problem]


class Preview(Struct):
    count: int
    sample: list[Sampled]
    variants: int = 0
    """How many variants of the matching products the action reaches."""


class CountChanged(Refused):
    """The selection no longer holds as many products as its preview showed."""


class Work(Struct):
    action: BulkAction
    skus: str
    """The digest of a stored file with a SKU on each line."""
    count: int


class Scheduled(Struct):
    job_id: int
    title: str
    actor: str
    run_at: datetime
    count: int
    action: BulkAction


def preview(tenant: Tenant, selection: Selection, action: BulkAction) -> Preview:
    editing, finder = Editing(tenant), Finder(tenant, selection)
    changer = Changer(editing, action)
    if action.operation in ON_SUGGESTIONS:
        return Preview(finder.count(), _sample_of_suggestions(tenant, selection))

    products = [found.product.document for found in finder.page(limit=SAMPLE).found]
    if action.operation in REACH_VARIANTS:
        products = _variants_in_place_of_parents(tenant, products)[:SAMPLE]
    changes = list(map(changer, products))
    add_cautions(editing.catalog, changes)

    sample = []
    results = editing.catalog.save(changes, Cause(Kind.BULK_ACTION, "preview"), dry_run=True)
    for product, saved in zip(products, results, strict=True):
        name = str(value_in(product, finder.store, "name") or "")
        differences = editing.wording.differences(_as_seen(product, saved))
        sample.append(Sampled(product.sku, name, saved.result, differences, saved.problems))
    return Preview(finder.count(), sample, len(_variants_reached(tenant, selection, action)))


def start(
    tenant: Tenant,
    selection: Selection,
    action: BulkAction,
    actor: str,
    expected_count: int | None = None,
    run_at: datetime | None = None,
) -> int:
    """Queue the action for the products that match now: one that comes later is left alone."""
    if run_at and run_at <= now():
        cause = Message("That time has passed.")
        raise refusal("time_passed", "run_at", cause, Message("Choose a later one, or none."))
    changer = Changer(Editing(tenant), action)
    variants = _variants_reached(tenant, selection, action)

    with TemporaryFile() as listed:
        count = 0
        for skus in batches(Finder(tenant, selection).skus()):
            listed.write("".join(f"{sku}\n" for sku in skus).encode())
            count += len(skus)
            for sku in skus:
                variants.pop(sku_key(sku), None)
        listed.write("".join(f"{sku}\n" for sku in variants.values()).encode())

        if expected_count not in (None, count):
            cause = Message(
                "%(count)s products match now, and the preview showed %(expected_count)s.",
                count=count,
                expected_count=expected_count,
            )
            remedy = Message("Preview the action again.")
            raise CountChanged(Problem("count_changed", cause, remedy))
        file = tenant.files.put(listed)

    work = Work(action, file.digest, count + len(variants))
    return run_bulk_action.enqueue(
        tenant, work, title=changer.title, actor=actor, files={"skus.txt": file}, not_before=run_at
    )


def list_scheduled(tenant: Tenant) -> list[Scheduled]:
    """List the actions that wait for their time, the soonest first."""
    query = select(jobs).filter_by(tenant=tenant.name, kind=run_bulk_action.name, ended_at=None)
    query = query.where(jobs.c.scheduled_for > now(), jobs.c.state == State.QUEUED)
    with tenant.database.read() as connection:
        rows = connection.execute(query.order_by(jobs.c.scheduled_for, jobs.c.id)).all()
    return [
        Scheduled(row.id, row.title, row.actor, row.scheduled_for, work.count, work.action)
        for row in rows
        for work in [from_json(row.payload, Work)]
    ]


@job_kind("bulk_action", Work, lane="bulk-actions")
def run_bulk_action(job: Job, work: Work) -> None:
    """A batch commits with the job's place, so no price is ever changed twice."""
    editing = Editing(job.tenant)
    changer = Changer(editing, work.action)
    cause = cause_of(job, Kind.BULK_ACTION)
    operation, done = work.action.operation, job.checkpoint(int) or 0

    with job.tenant.files.open(work.skus) as lines:
        for batch in batches(islice(lines, done, None), BATCH):
            skus = [line.decode().strip() for line in batch]
            if operation in ON_SUGGESTIONS:
                _decide_on_suggestions(job, skus, accept=operation is Operation.ACCEPT_SUGGESTIONS)
            else:
                editing.look_at_shop(skus)

            with job.write() as connection:
                if operation not in ON_SUGGESTIONS:
                    lock_catalog(connection, job.tenant)
                    current = get_products(job.tenant, skus).values()
                    changes = [changer(one.document) for one in current if not one.deleted]
                    record_results(job, editing.write(changes, cause, {}))

                done += len(batch)
                job.progress(done, work.count)
                job.save_checkpoint(done)


def _decide_on_suggestions(job: Job, skus: list[str], *, accept: bool) -> None:
    """A decided suggestion is gone, so a second run finds only the rest."""
    chosen = Chosen(is_held=False, skus=skus)
    waiting = list_waiting_values(job.tenant, chosen, limit=len(skus) * limits.COLUMNS)
    decided = decide(job.tenant, chosen, job.actor, write=accept)

    refused = {problem.sku for problem in decided.problems if not problem.warning}
    concerned = len({one.sku for one in waiting} - refused)
    counts = {
        Result.UPDATED: concerned,
        Result.REFUSED: len(refused),
        Result.UNCHANGED: len(skus) - concerned - len(refused),
    }
    with job.write():
        job.count({result: count for result, count in counts.items() if count})
        job.report(decided.problems)


def _sample_of_suggestions(tenant: Tenant, selection: Selection) -> list[Sampled]:
    with_some = replace(selection, filters=[*selection.filters, "has_suggestions=1"])
    skus = [one.product.document.sku for one in Finder(tenant, with_some).page(limit=SAMPLE).found]

    sample: dict[str, Sampled] = {}
    for one in list_waiting_values(tenant, Chosen(False, skus=skus), limit=limits.PAGE_ROWS):
        sampled = sample.setdefault(one.sku, Sampled(one.sku, one.name, Result.UPDATED, [], []))
        store = None if one.store == ADMIN else one.store
        sampled.differences.append(Difference(one.field, one.current, one.proposed, store))
    return list(sample.values())


def _variants_of(product: ProductChange) -> Iterator[str]:
    return (str(one.product) for one in (product.variants.put if product.variants else ()))


def _variants_reached(tenant: Tenant, selection: Selection, action: BulkAction) -> dict[str, str]:
    """Return their SKUs by `sku_key`."""
    if action.operation not in REACH_VARIANTS:
        return {}
    parents = replace(selection, filters=[*selection.filters, "type_id=configurable"])
    return {
        sku_key(sku): sku
        for batch in Finder(tenant, parents).products()
        for parent in batch
        for sku in _variants_of(parent.document)
    }


def _variants_in_place_of_parents(
    tenant: Tenant, products: list[ProductChange]
) -> list[ProductChange]:
    skus = [sku for one in products for sku in list(_variants_of(one))[:SAMPLE] or [one.sku]]
    found = get_products(tenant, skus)
    keys = dict.fromkeys(map(sku_key, skus))
    return [found[key].document for key in keys if key in found and not found[key].deleted]


def _as_seen(product: ProductChange, saved: Saved) -> list[FieldChange]:
    """A store view without a value of its own showed the default one."""
    changes = saved.changes if saved.result is Result.UPDATED else []
    for change in changes:
        code, store = split_field(change.field)
        if store != ADMIN:
            change.before = value_in(product, store, code)
    return changes
