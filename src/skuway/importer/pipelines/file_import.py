"""Pipelines that import uploaded or dropped files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from skuway.formats.options import ReadOptions
from skuway.importer.direct import Import, Receipt
from skuway.importer.pipelines.definitions import LANE, pipeline_named
from skuway.importer.pipelines.late_images import ImageWatch
from skuway.importer.pipelines.ledger import Ledger
from skuway.importer.pipelines.load_options import load_options, noting_writes
from skuway.importer.pipelines.overtaking import without_overtaken
from skuway.importer.pipelines.records import get_pipeline
from skuway.importer.pipelines.running import StepRun, clean_up_pipeline, counted, run_pipeline
from skuway.importer.pipelines.settling import record_in_batches
from skuway.importer.pipelines.states import create_pipeline, reopen_pipeline
from skuway.importer.pipelines.tables import uploads
from skuway.importer.pipelines.uploads import Upload, find_uploads
from skuway.magento.destination import open_destination
from skuway.product.change import Action, ProductChange
from skuway.product.message import Message
from skuway.product.outcome import Outcome
from skuway.runtime.jobs.control import wake_aside
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import iter_problems
from skuway.runtime.jobs.refusals import fail_if_all_refused
from skuway.runtime.storage.database import lock
from skuway.runtime.storage.installation import Tenant

LOGGED_PROBLEMS = 20


class Started(Struct):
    name: str


def start_pipeline(
    tenant: Tenant,
    name: str,
    actor: str,
    files: Sequence[Upload] | None = None,
    *,
    not_before: datetime | None = None,
) -> int:
    """Queue a pipeline with these files, or with the uploads that wait for it."""
    name = pipeline_named(name)
    with tenant.database.write() as connection:
        lock(connection, f"uploads of {tenant.name}")
        if files is None:
            waiting = (uploads.c.pipeline_id.is_(None), uploads.c.pipeline_name == name)
            files = find_uploads(tenant, *waiting)
        job_id = import_files.enqueue(
            tenant, Started(name), title=Message("Pipeline %(name)s", name=name), actor=actor
        )
        return create_pipeline(tenant, name, job_id, files, not_before)


@job_kind("pipeline", Started, lane=LANE, clean_up=lambda job, _: clean_up_pipeline(job))
def import_files(job: Job, _: Started) -> None:
    with job.write():
        reopen_pipeline(job.tenant, job.id)
        job.save_checkpoint(job.checkpoint(list) or [])
    run_pipeline(job, _import_step)
    wake_aside(job.tenant, LANE)


def _import_step(run: StepRun) -> None:
    """Files of one mode load as one. The job's checkpoint lists the uploads that are done."""
    done = run.job.checkpoint(list[int]) or []
    left = [file for file in run.files if file.id not in done]
    for mode, files in groupby(left, attrgetter("mode")):
        _import(run, list(files), mode, done)
    if len(done) == len(get_pipeline(run.job.tenant, run.step.pipeline_id).uploads):
        fail_if_all_refused(run.job)
    run.succeed()


def _import(run: StepRun, files: list[Upload], mode: Action, done: list[int]) -> None:
    job, tenant = run.job, run.job.tenant
    with ExitStack() as stack:
        paths: dict[str, Path] = {}
        for file in files:
            name = f"{file.id}-{file.name}" if file.name in paths else file.name
            paths[name] = stack.enter_context(tenant.files.local_copy(file.digest, name))

        files_import = Import(paths, ReadOptions(action=mode))
        run.log(Message("Importing %(paths)s.", paths=", ".join(paths)))
        shop = stack.enter_context(open_destination(tenant.shop))
        ledger, images = Ledger(job), ImageWatch(job)
        refused_before = iter_problems(tenant, job.id)
        files_import.recall_refusals(one for one in refused_before if ledger.is_done(one.origin))

        def rows_left(changes: Iterator[ProductChange]) -> Iterator[ProductChange]:
            left = (change for change in changes if not ledger.is_done(change.origin))
            return images.watch(without_overtaken(job, shop, left))

        options = noting_writes(load_options(job, shop, run.check_not_stopped), ledger)
        outcomes = files_import.load(shop, options, rows_left)
        record_in_batches(outcomes, partial(_settle, ledger, images))

        folder = Path(stack.enter_context(TemporaryDirectory()))
        for path in files_import.write_refused(folder):
            with path.open("rb") as refused_rows:
                job.attach(path.name, refused_rows)

    done += [file.id for file in files]
    with job.write():
        job.save_checkpoint(done)
        job.report(files_import.warnings)
        ledger.correct_not_for_sale(files_import.receipt.not_for_sale.products)
        run.log(counted(ledger.done), *_commonest_problems(files_import.receipt))
        ledger.clear()


def _settle(ledger: Ledger, images: ImageWatch, outcomes: list[Outcome]) -> None:
    # Sets, attributes and categories are written whole at each attempt, and counted once.
    outcomes = [ledger.with_first_result(one) for one in outcomes if not ledger.is_done(one.origin)]
    with ledger.job.write():
        ledger.uncount_unlinked(outcome.origin for outcome in outcomes)
        ledger.note_done(outcomes)
        ledger.count_not_for_sale(outcomes)
        images.fetch_later(outcomes)
        ledger.job.count(Counter(outcome.result for outcome in outcomes))
        ledger.job.report(problem for outcome in outcomes for problem in outcome.problems)


def _commonest_problems(receipt: Receipt) -> Iterator[str]:
    for group in receipt.problems[:LOGGED_PROBLEMS]:
        others = (
            Message(" Others like it: %(count)s.", count=group.count - 1) if group.count > 1 else ""
        )
        yield f"{group.examples[0]}{others}"
