"""An uploaded file of attribute sets, attributes or categories. It goes straight to the shop."""

from collections import Counter

from skuway.formats.inputs import open_input
from skuway.formats.options import ReadOptions
from skuway.formats.structure_files import read_structure_file
from skuway.formats.table import Table
from skuway.hub.catalog.structure import reaches_shop, refresh_structure
from skuway.hub.intake.uploads import Upload
from skuway.magento.destination import LoadOptions, open_destination
from skuway.product.message import Message
from skuway.product.outcome import Outcome
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.refusals import fail_if_all_refused
from skuway.runtime.sharing.file_drops import reporting_unreadable
from skuway.runtime.storage.installation import Tenant


def submit_structure(tenant: Tenant, upload: Upload, actor: str) -> int:
    title, files = Message("Take in %(name)s", name=upload.name), {upload.name: upload.file}
    # Products that are uploaded next may need it, so they wait their turn behind it.
    lane = f"intake-{upload.source}"
    return structure_file.enqueue(tenant, upload, title=title, actor=actor, lane=lane, files=files)


@job_kind("structure_file", Upload, lane="intake")
def structure_file(job: Job, upload: Upload) -> None:
    with reporting_unreadable(job):
        outcomes = write_structure(job, upload, dry_run=False)
    job.count(Counter(outcome.result for outcome in outcomes))
    refresh_structure(job.tenant)
    fail_if_all_refused(job)


def write_structure(job: Job, upload: Upload, *, dry_run: bool) -> list[Outcome]:
    """Report the file's problems, and return an outcome for each set, attribute or category."""
    tenant, options = job.tenant, ReadOptions(action=upload.action)
    if not reaches_shop(tenant):
        cause = Message("This hub runs apart from the shop, and cannot change its structure.")
        remedy = Message("Add the file to a pipeline on the shop's side.")
        raise Unreadable(Problem("no_shop", cause, remedy, origin=Origin(upload.name)))

    with tenant.files.local_copy(upload.file.digest, upload.name) as path:
        table = open_input(path, upload.name, options)
        assert isinstance(table, Table)
        changes = read_structure_file(table, options)

    load_options = LoadOptions(
        media=tenant.shop_media,
        images=tenant.settings.pipelines.images,
        allowed_hosts=tenant.settings.images.allowed_hosts,
        dry_run=dry_run,
    )
    job.check_owner()
    with open_destination(tenant.shop) as shop:
        outcomes, _ = shop.write_structure(changes, load_options)
    job.report([*table.warnings, *(problem for one in outcomes for problem in one.problems)])
    return outcomes
