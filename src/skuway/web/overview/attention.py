"""What needs a person, besides the jobs that are held or have failed."""

from datetime import datetime

from msgspec import Struct

from skuway.hub.editing.decisions import Chosen, count_waiting_values
from skuway.hub.editing.mappings import count_waiting
from skuway.hub.follow.findings import DriftSelection, count_drift
from skuway.hub.receipts.reading import open_refusals
from skuway.importer.figures import open_item_refusals
from skuway.importer.pipelines.definitions import PIPELINES
from skuway.importer.pipelines.records import PipelineState, list_pipelines
from skuway.runtime.jobs.records import JobRecord, get_job, list_jobs
from skuway.runtime.jobs.tables import State
from skuway.runtime.notify.messages import deliver
from skuway.runtime.storage.installation import Tenant

_LISTED = 4


class Refusals(Struct):
    job: JobRecord
    count: int


class PausedPipeline(Struct):
    id: int
    name: str


class Attention(Struct):
    held_values: int
    suggestions: int
    waiting_for_mapping: int
    drifted: int
    refusals: list[Refusals]
    """The latest files, bulk requests and pipelines with refusals that nothing has made good."""
    paused_pipelines: list[PausedPipeline]
    failing_alerts: list[JobRecord]
    """Notifications that are being tried again."""


def attention_of(tenant: Tenant, since: datetime) -> Attention:
    paused = list_pipelines(tenant, states=[PipelineState.PAUSED], limit=_LISTED)
    return Attention(
        held_values=count_waiting_values(tenant, Chosen(is_held=True)),
        suggestions=count_waiting_values(tenant, Chosen(is_held=False)),
        waiting_for_mapping=count_waiting(tenant)[0],
        drifted=sum(count_drift(tenant, DriftSelection()).values()),
        refusals=_refusals(tenant, since),
        paused_pipelines=[PausedPipeline(one.id, one.name) for one in paused],
        failing_alerts=list_jobs(tenant, kinds=[deliver.name], states=[State.WAITING], limit=3),
    )


def _refusals(tenant: Tenant, since: datetime) -> list[Refusals]:
    counts = open_refusals(tenant, since) | open_item_refusals(tenant, since)
    # A pipeline does not keep its rows, so only the next one of its kind can make them good.
    for name in PIPELINES:
        finished = [PipelineState.SUCCESS]
        for last in list_pipelines(tenant, names=[name], states=finished, since=since, limit=1):
            if last.counts.get("refused") and not last.bulk_uuid:
                counts[last.job_id] = last.counts["refused"]

    jobs = (get_job(tenant, job_id) for job_id in sorted(counts, reverse=True)[:_LISTED])
    return [Refusals(job, counts[job.id]) for job in jobs if not job.undone_by]
