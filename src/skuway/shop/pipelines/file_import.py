"""Pipelines that import uploaded or dropped files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from itertools import chain, groupby, islice
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from skuway.formats.options import ReadOptions
from skuway.formats.spool import Spool
from skuway.magento.shop import open_shop
from skuway.product.change import Action
from skuway.product.problem import Problem
from skuway.runtime.database import lock
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.control import wake_aside
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.shop.importing import Import, Receipt
from skuway.shop.pipelines.definitions import LANE, pipeline_named
from skuway.shop.pipelines.load_options import load_options
from skuway.shop.pipelines.running import StepRun, clean_up_pipeline, counted, run_pipeline
from skuway.shop.pipelines.states import create_pipeline, reopen_pipeline
from skuway.shop.pipelines.tables import uploads
from skuway.shop.uploads.records import Upload, find_uploads

LOGGED_PROBLEMS = 20
REPORTED_AT_ONCE = 2000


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
        job_id = import_files.enqueue(tenant, Started(name), title=f"Pipeline {name}", actor=actor)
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
    run.succeed()


def _import(run: StepRun, files: list[Upload], mode: Action, done: list[int]) -> None:
    job, tenant = run.job, run.job.tenant
    with ExitStack() as stack:
        paths: dict[str, Path] = {}
        for file in files:
            name = f"{file.id}-{file.name}" if file.name in paths else file.name
            paths[name] = stack.enter_context(tenant.files.local_copy(file.digest, name))

        files_import = Import(paths, ReadOptions(action=mode))
        run.log(f"Importing {', '.join(paths)}.")
        shop = stack.enter_context(open_shop(tenant.shop_url))
        counts: Counter[str] = Counter()
        problems: Spool[Problem] = Spool()
        for outcome in files_import.load(shop, load_options(job, shop, run.check_go_on)):
            counts[outcome.result] += 1
            for problem in outcome.problems:
                problems.append(problem)

        folder = Path(stack.enter_context(TemporaryDirectory()))
        for path in files_import.write_refused(folder):
            with path.open("rb") as refused_rows:
                job.attach(path.name, refused_rows)

    done += [file.id for file in files]
    with job.write():
        job.save_checkpoint(done)
        job.count(counts)
        reported = chain(problems, files_import.warnings)
        while page := list(islice(reported, REPORTED_AT_ONCE)):
            job.report(page)
        run.log(counted(counts), *_commonest_problems(files_import.receipt))


def _commonest_problems(receipt: Receipt) -> Iterator[str]:
    for group in receipt.problems[:LOGGED_PROBLEMS]:
        others = f" Others like it: {group.count - 1}." if group.count > 1 else ""
        yield f"{group.examples[0]}{others}"
