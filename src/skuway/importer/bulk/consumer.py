"""The one consumer of bulk requests, which chooses the handler by topic."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from skuway.importer.bulk.csv_detour import import_items, make_pipeline
from skuway.importer.bulk.decision import Topic, Way
from skuway.importer.bulk.items import give_up_items, reopen_items
from skuway.importer.bulk.loading import load_directly
from skuway.importer.bulk.order import refuse_overtaken_items, wait_for_earlier_requests
from skuway.importer.bulk.records import BulkRequest, get_request
from skuway.importer.pipelines.definitions import LANE
from skuway.importer.pipelines.running import clean_up_pipeline, run_pipeline
from skuway.importer.pipelines.states import reopen_pipeline
from skuway.product.message import Message
from skuway.product.problem import Problem, ProblemError
from skuway.runtime.jobs.control import wake_aside
from skuway.runtime.jobs.failures import describe, is_transient
from skuway.runtime.jobs.job import Job, Wait
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.tables import now


class Queued(Struct):
    uuid: str


def _clean_up(job: Job, _: Queued) -> None:
    with job.write():
        give_up_items(job.tenant, job.id, job.ending_reason or "")
        clean_up_pipeline(job)


@job_kind("bulk_request", Queued, lane=LANE, clean_up=_clean_up)
def consume(job: Job, queued: Queued) -> None:
    with job.write():
        reopen_items(job.tenant, job.id)
        reopen_pipeline(job.tenant, job.id)
        # With a checkpoint, the job keeps its counts from one attempt to the next.
        job.save_checkpoint(job.checkpoint(dict) or {})

    request = get_request(job.tenant, queued.uuid)
    if request.retried:
        refuse_overtaken_items(job)
    wait_for_earlier_requests(job)

    with _expiring(job, request):
        if request.topic is not Topic.PACEMAKER:
            _write_each_product(job, request)
        elif request.pipeline_id is None:
            make_pipeline(job, request)
    if request.topic is Topic.PACEMAKER:
        run_pipeline(job, import_items)
    wake_aside(job.tenant, LANE)


def _write_each_product(job: Job, request: BulkRequest) -> None:
    if request.way is Way.FORWARDED:
        # Imported late, since every heartbeat loads this module and few need an HTTP client.
        from skuway.importer.bulk.forwarding import forward

        forward(job, request)
    else:
        load_directly(job, request)


@contextmanager
def _expiring(job: Job, request: BulkRequest) -> Iterator[None]:
    """A request expires only while it cannot go on, not while it is merely queued."""
    try:
        yield
    except Exception as error:
        would_wait = isinstance(error, Wait) or is_transient(error)
        # Read again, since each batch sent to Magento extends the deadline.
        if would_wait and get_request(job.tenant, request.uuid).expires_at <= now():
            reason = str(error) if isinstance(error, Wait) else describe(error)
            raise ProblemError(
                Problem("request_expired", Message("The request expired."), reason)
            ) from error
        raise
