"""Images whose server was down when a job loaded their product. A job of their own adds them."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from skuway.images.outages import is_outage, saying_it_is_retried
from skuway.importer.pipelines.load_options import load_options
from skuway.importer.pipelines.overtaking import without_overtaken
from skuway.magento.destination import open_destination
from skuway.magento.media import is_url
from skuway.product.change import Image, Members, ProductChange
from skuway.product.message import Message
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Origin
from skuway.runtime.jobs.image_waits import wait_for_images
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import get_job


class LateImages(Struct):
    job_id: int
    changes: list[ProductChange]


class ImageWatch:
    """Remembers the image URLs of the changes on their way through the loader."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._images: dict[Origin | None, list[Image]] = {}

    def watch(self, changes: Iterable[ProductChange]) -> Iterator[ProductChange]:
        for change in changes:
            put = change.images.put if change.images else ()
            if linked := [one for one in put if one.content is None and is_url(one.source)]:
                self._images[change.origin] = linked
            yield change

    def fetch_later(self, outcomes: list[Outcome]) -> None:
        """Call this in the transaction that records the outcomes, before their problems."""
        late = []
        for outcome in outcomes:
            images = self._images.pop(outcome.origin, None)
            is_written = outcome.result is not Result.REFUSED
            if images and is_written and any(map(is_outage, outcome.problems)):
                late.append(
                    ProductChange(
                        outcome.sku, images=Members(images), must_exist=True, origin=outcome.origin
                    )
                )
                outcome.problems = saying_it_is_retried(outcome.problems)

        if late:
            job = self._job
            title, lane = (
                Message("Fetch the late images of job %(id)s", id=job.id),
                f"images-{job.id}",
            )
            add_images.enqueue(job.tenant, LateImages(job.id, late), title=title, lane=lane)


@job_kind("late_shop_images", LateImages, lane="images")
def add_images(job: Job, late: LateImages) -> None:
    tenant = job.tenant
    if get_job(tenant, late.job_id).undone_by:
        return

    done = job.checkpoint(set[int]) or set()
    places = {change.origin: place for place, change in enumerate(late.changes)}
    left = [change for place, change in enumerate(late.changes) if place not in done]
    with open_destination(tenant.shop) as shop:
        options = load_options(job, shop, job.check_owner)
        outcomes = list(shop.load(without_overtaken(job, shop, left, late.job_id), options))

    outages = [
        problem for outcome in outcomes for problem in outcome.problems if is_outage(problem)
    ]
    if settled := [one for one in outcomes if not any(map(is_outage, one.problems))]:
        with job.write():
            for outcome in settled:
                job.count({outcome.result: 1})
                job.report(outcome.problems)
            job.save_checkpoint(sorted(done | {places[one.origin] for one in settled}))
    wait_for_images(job, outages)
