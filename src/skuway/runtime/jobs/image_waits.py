"""How long a job keeps trying for images whose server is down."""

from collections.abc import Sequence
from datetime import timedelta

from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.job import Job, Wait
from skuway.runtime.jobs.records import get_job
from skuway.runtime.tables import now

HOURLY_AFTER = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(hours=24)


def wait_for_images(job: Job, outages: Sequence[Problem]) -> None:
    """Return only if no image is missing. The waits grow, and after a day the job fails."""
    if not outages:
        return

    age = now() - get_job(job.tenant, job.id).created_at
    if age > GIVE_UP_AFTER:
        job.report(outages)
        cause = Message("Some images could not be downloaded for a whole day.")
        raise Refused(
            Problem("images_given_up", cause, Message("Retry once their server is back."))
        )
    seconds = HOURLY_AFTER.total_seconds() if age > HOURLY_AFTER else None
    raise Wait(outages[0].cause, seconds, aside=True)
