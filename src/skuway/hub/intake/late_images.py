"""Images whose server was down when their file came. The product goes on, and they follow."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from skuway.hub.catalog.history import versions_of
from skuway.hub.catalog.records import Cause, Kind, Saved, Version
from skuway.hub.catalog.rows import get_products, lock_catalog
from skuway.hub.catalog.writing import Catalog
from skuway.images.outages import is_outage, saying_it_is_retried
from skuway.product.change import ProductChange, sku_key
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.runtime.jobs.image_waits import wait_for_images
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import get_job
from skuway.runtime.storage.installation import Tenant

_GALLERY = "product.images"
_DELIBERATE = (Kind.FILE, Kind.EDIT, Kind.BULK_ACTION, Kind.RESTORE, Kind.UNDO)


class LateImages(Struct):
    cause: Cause
    """That of the file, so that its undo takes the images back too."""
    galleries: list[tuple[ProductChange, int]]
    """Each product's images as they were sent, and the version that lacks some."""


def fetch_later(
    tenant: Tenant, cause: Cause, written: Iterable[tuple[ProductChange, Saved]]
) -> None:
    """Call this in the transaction that wrote the changes, with each as it was sent."""
    galleries = []
    for sent, saved in written:
        is_taken = saved.result is not Result.REFUSED
        if is_taken and saved.product and any(map(is_outage, saved.problems)):
            images = ProductChange(sent.sku, images=sent.images, origin=sent.origin)
            galleries.append((images, saved.product.version))
            saved.problems = saying_it_is_retried(saved.problems)

    if galleries:
        title, lane = (
            Message("Fetch the late images of job %(job_id)s", job_id=cause.job_id),
            f"images-{cause.job_id}",
        )
        fetch_images.enqueue(tenant, LateImages(cause, galleries), title=title, lane=lane)


@job_kind("late_images", LateImages, lane="images")
def fetch_images(job: Job, late: LateImages) -> None:
    tenant, catalog = job.tenant, Catalog(job.tenant)
    done = job.checkpoint(set[str]) or set()
    left = [one for one in _still_wanted(tenant, late) if one.sku not in done]
    checked = {change.sku: change for change in catalog.prepare(left)}
    outages = {sku: list(filter(is_outage, one.problems)) for sku, one in checked.items()}

    with job.write() as connection:
        lock_catalog(connection, tenant)
        # Look again, since downloading takes time.
        wanted = {one.sku: one.images for one in _still_wanted(tenant, late) if one.sku in checked}
        for sku, images in wanted.items():
            if images and (found := checked[sku].images):
                found.exact = found.exact and images.exact
        results = catalog.write([checked[sku] for sku in wanted], late.cause)

        settled = {
            sku: saved for sku, saved in zip(wanted, results, strict=True) if not outages[sku]
        }
        if settled:
            job.report(problem for saved in settled.values() for problem in saved.problems)
            for saved in settled.values():
                job.count({saved.result: 1})
            job.save_checkpoint(sorted(done | settled.keys()))

    wait_for_images(job, [problem for sku in wanted for problem in outages[sku]])


def _still_wanted(tenant: Tenant, late: LateImages) -> list[ProductChange]:
    """Leave out the galleries that a person or a later file has set since."""
    if late.cause.job_id and get_job(tenant, late.cause.job_id).undone_by:
        return []

    products = get_products(tenant, [change.sku for change, _ in late.galleries])
    versions = versions_of(tenant, products.keys())
    wanted = []
    for change, lacking in late.galleries:
        key = sku_key(change.sku)
        since = [
            one
            for one in versions.get(key, ())
            if one.number > lacking and _GALLERY in one.after and _is_later(one, late.cause)
        ]
        is_gone = key not in products or products[key].deleted
        if (
            change.images
            and not is_gone
            and not any(one.cause.kind in _DELIBERATE for one in since)
        ):
            # What was added in the shop meanwhile stays.
            images = replace(change.images, exact=change.images.exact and not since)
            wanted.append(replace(change, images=images, problems=[]))
    return wanted


def _is_later(version: Version, cause: Cause) -> bool:
    theirs, ours = version.cause.job_id, cause.job_id
    return version.cause.kind is not Kind.FILE or not (theirs and ours) or theirs > ours
