"""Logidav's receipts for the rows of a file that was rejected, cancelled or failed."""

from contextlib import suppress
from itertools import islice

from skuway.hub.catalog.records import Saved
from skuway.hub.catalog.rows import batches
from skuway.hub.catalog.structure import stored_structure
from skuway.hub.catalog.writing import Catalog
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.sources import LOGIDAV, find_source
from skuway.hub.receipts.recording import record_rows
from skuway.product.outcome import Result
from skuway.product.problem import Problem, Unreadable
from skuway.runtime.jobs.job import Job
from skuway.runtime.sharing.file_drops import Drop, open_drop


def refuse_untaken_rows(job: Job, source: str, drop: Drop) -> None:
    """Record each row after the job's checkpoint as refused, with the reason why the job ends."""
    # Without the shop's structure no file can be read, and cancelling must not wait for it.
    if source != LOGIDAV or stored_structure(job.tenant) is None:
        return

    tenant, reason = job.tenant, Problem("not_taken_in", job.ending_reason or "")
    # A file that cannot be read names no SKUs.
    with suppress(Unreadable), open_drop(job, drop) as (path, _):
        catalog = Catalog(tenant)
        translator = Translator(tenant, source, catalog.structure)
        changes = find_source(tenant, source).read(path, drop.name, translator).changes()
        for some in batches(islice(changes, job.checkpoint(int), None)):
            rows = [Saved(one.sku, Result.REFUSED, one.origin, [reason]) for one in some]
            with job.write():
                record_rows(tenant, job.id, rows, catalog.completeness, reports_to_logidav=True)
