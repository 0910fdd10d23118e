"""One supplier file, from the exchange or an upload, into the catalog."""

from bisect import bisect
from collections import Counter
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from msgspec import Struct
from sqlalchemy import select

from skuway.formats.report import write_report
from skuway.hub.catalog.conflicts import Basis
from skuway.hub.catalog.records import Cause, Kind
from skuway.hub.catalog.rows import batches, lock_catalog
from skuway.hub.catalog.writing import Catalog
from skuway.hub.guards import hold_if_harmful
from skuway.hub.intake.preview import dry_run
from skuway.hub.intake.sources import Source, all_sources, find_source
from skuway.hub.intake.tables import seen_files
from skuway.hub.late_images import fetch_later
from skuway.hub.mapping.parking import note_blocks, park, unmapped_problem
from skuway.hub.mapping.translation import Translated, Translator
from skuway.hub.structure import current_structure, freshest_structure
from skuway.product.change import ProductChange
from skuway.runtime.database import upsert
from skuway.runtime.file_drops import (
    Drop,
    Wholeness,
    file_away,
    open_drop,
    reporting_unreadable,
    take_files,
)
from skuway.runtime.files import StoredFile
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import SYSTEM, job_kind
from skuway.runtime.jobs.records import get_job
from skuway.runtime.jobs.refusals import fail_if_all_refused, fail_if_incomplete
from skuway.runtime.jobs.scans import scan


class Intake(Struct):
    source: str
    drop: Drop


def submit(tenant: Tenant, source: str, file: StoredFile, name: str, actor: str) -> int:
    """Enqueue a file that came by upload, and return its job's id."""
    find_source(tenant, source)
    return _enqueue(tenant, source, Drop(name), actor=actor, files={name: file})


@scan("intake", every=lambda settings: settings.logidav.interval_seconds, side="hub")
def look_for_files(tenant: Tenant) -> None:
    patience = tenant.settings.logidav.upload_patience_seconds
    for source in all_sources(tenant):
        if source.folder:
            wholeness = Wholeness(partial(_check, tenant, source), patience, source.quiet_seconds)
            take_files(tenant, source.folder, wholeness, partial(_enqueue, tenant, source.name))


def _check(tenant: Tenant, source: Source, path: Path, name: str) -> None:
    source.read(path, name, Translator(tenant, source.name, current_structure(tenant)))


def _enqueue(
    tenant: Tenant,
    source: str,
    drop: Drop,
    actor: str = SYSTEM,
    files: dict[str, StoredFile] | None = None,
) -> int:
    # A source's files apply in order, so a held one keeps back its own source and no other.
    return intake.enqueue(
        tenant,
        Intake(source, drop),
        title=f"Take in {drop.name}",
        actor=actor,
        key=drop.path,
        lane=f"intake-{source}",
        files=files,
    )


def _fail(job: Job, payload: Intake) -> None:
    file_away(job, payload.drop, "failed", write_report)


@job_kind("intake", Intake, lane="intake", clean_up=_fail)
def intake(job: Job, payload: Intake) -> None:
    tenant, drop = job.tenant, payload.drop
    with reporting_unreadable(job), open_drop(job, drop) as (path, stored):
        catalog = Catalog(tenant, freshest_structure(tenant))
        translator = Translator(tenant, payload.source, catalog.structure)
        contents = find_source(tenant, payload.source).read(path, drop.name, translator)

        done = job.checkpoint(int)
        if done is None:
            guard = tenant.settings.guards.of(payload.source)
            if guard.is_on and not job.approved_by:
                hold_if_harmful(job, guard, dry_run(catalog, translator, contents))
            with job.write():
                job.report(contents.warnings)
                job.progress(done := 0, contents.count)
                job.save_checkpoint(done)

        who = payload.source if job.actor == SYSTEM else job.actor
        cause = Cause(Kind.FILE, who, job.id, contents.new_product_id)
        basis = Basis(edits_until=_first_came(job, payload, stored), writes_the_rest=True)
        writer = _Writer(job, payload.source, catalog, translator, cause, basis)
        for batch in batches(islice(contents.changes(), done, None)):
            writer.write(batch, done := done + len(batch))

    fail_if_incomplete(job, contents.warnings)
    fail_if_all_refused(job)
    file_away(job, drop, "complete", write_report)


def _first_came(job: Job, payload: Intake, stored: StoredFile) -> datetime:
    """A file that is sent again is no newer than it was the first time."""
    came = get_job(job.tenant, job.id).created_at
    key = {"tenant": job.tenant.name, "source": payload.source, "digest": stored.digest}
    with job.write() as connection:
        upsert(connection, seen_files, [key | {"first_at": came}], update=[])
        first: datetime = connection.scalars(select(seen_files.c.first_at).filter_by(**key)).one()
    # Whoever uploads a file has seen what it will change.
    return first if payload.drop.path else came


class _Writer(Struct):
    job: Job
    source: str
    catalog: Catalog
    translator: Translator
    cause: Cause
    basis: Basis

    def write(self, batch: list[ProductChange], done: int) -> None:
        """Commit a batch together with the note that it is done, so that none is done twice."""
        tenant = self.job.tenant
        translated = [self.translator.translate(change) for change in batch]
        blocked = [n for n, one in enumerate(translated) if self._must_wait(one)]
        going = sorted(set(range(len(batch))) - set(blocked))
        checked = self.catalog.check(translated[n].change for n in going)

        with self.job.write() as connection:
            lock_catalog(connection, tenant)
            ids = park(connection, tenant, self.source, self.cause, [batch[n] for n in blocked])
            terms = [
                (waiting_id, self.source, batch[n].sku, translated[n].unknown)
                for waiting_id, n in zip(ids, blocked, strict=True)
            ]
            note_blocks(connection, tenant, terms)

            limits = [_first_after(n, blocked, ids) for n in going]
            results = self.catalog.write(checked, self.cause, basis=self.basis, older_than=limits)

            sent = (translated[n].change for n in going)
            fetch_later(tenant, self.cause, zip(sent, results, strict=True))

            problems = {n: saved.problems for n, saved in zip(going, results, strict=True)}
            for n in blocked:
                unmapped = [unmapped_problem(batch[n], term) for term in translated[n].unknown]
                problems[n] = unmapped
            self.job.report(problem for n in sorted(problems) for problem in problems[n])
            self.job.count(Counter(saved.result for saved in results) + Counter(waiting=len(ids)))
            self.job.progress(done)
            self.job.save_checkpoint(done)

    def _must_wait(self, translated: Translated) -> bool:
        """A product that would be refused anyway is refused now."""
        if not translated.unknown:
            return False
        return all(problem.warning for problem in self.catalog.problems_of(translated.change))


def _first_after(position: int, blocked: list[int], ids: list[int]) -> int | None:
    """Return the id of the first change that waits and stands later in the batch."""
    index = bisect(blocked, position)
    return ids[index] if index < len(ids) else None
