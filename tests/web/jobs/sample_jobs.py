"""A kind of job that ends as it is told to, the first time."""

from skuway.product.problem import Origin, Problem, Unreadable
from skuway.runtime.jobs.job import Hold, Wait
from skuway.runtime.jobs.kinds import job_kind

MARKUP = '<img src="/static/none" onerror="alert(1)">'

STOPS = {
    "fail": Unreadable(Problem("cut_short", "The file ends in the middle of a row.")),
    "hold": Hold("It would cut 812 prices."),
    "wait": Wait("The shop does not answer.", seconds=3600),
}


@job_kind("sample", str, lane="sample")
def sample(job, ending):
    if job.attempt == 1 and ending in STOPS:
        raise STOPS[ending]

    cause = f'"{MARKUP}" is not an option.'
    job.report(
        Problem(
            "unknown_option", cause, field="color", sku=f"={row}+2", origin=Origin(job.title, row)
        )
        for row in range(2, 122)
    )
    job.report([Problem("image_unavailable", "The image is gone.", sku="A", warning=True)])
    job.count({"created": 2, "refused": 120})
    job.attach("reçu.html", MARKUP.encode())


def enqueue(tenant, title, ending="finish"):
    return sample.enqueue(tenant, ending, title=title, lane=title)
