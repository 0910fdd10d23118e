"""One supplier file, from the exchange or an upload, into the catalog."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from skuway.formats.report import write_report
from skuway.hub.catalog.early_links import forget_unknown_targets
from skuway.hub.catalog.records import Cause, Kind
from skuway.hub.catalog.structure import refresh_structure
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.follow.looking import FOLLOW_SCAN
from skuway.hub.intake.guards.files import hold_if_harmful
from skuway.hub.intake.guards.names import unknown_guards
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.matching import MISSING, Matching
from skuway.hub.intake.new_categories import create_missing
from skuway.hub.intake.repeats import Repeats
from skuway.hub.intake.sources import LOGIDAV, MAGENTO_FORM
from skuway.hub.intake.taking import (
    PASSED_OVER,
    Taker,
    counts_of,
    start_matching,
    trial_of,
)
from skuway.hub.intake.untaken_rows import refuse_untaken_rows
from skuway.hub.intake.uploads import source_for
from skuway.hub.receipts.recording import record_repeats, record_rows
from skuway.product.change import Action, ProductChange
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Refused
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import SYSTEM, job_kind
from skuway.runtime.jobs.records import get_job
from skuway.runtime.jobs.refusals import fail_if_all_refused, fail_if_incomplete
from skuway.runtime.jobs.scans import scan, wake_scan
from skuway.runtime.notify.held_values import notify_of_held_values
from skuway.runtime.sharing.file_drops import (
    Drop,
    file_away,
    open_drop,
    reporting_unreadable,
    was_done_before_restore,
)
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant


class Intake(Struct):
    source: str
    drop: Drop
    action: Action = Action.UPSERT


def submit(
    tenant: Tenant,
    source: str,
    file: StoredFile,
    name: str,
    actor: str,
    action: Action = Action.UPSERT,
) -> int:
    """Enqueue a file that came by upload, and return its job's id."""
    source_for(tenant, source, action)
    wake_scan(tenant, FOLLOW_SCAN)
    return enqueue_file(tenant, source, Drop(name), actor=actor, files={name: file}, action=action)


@scan("guards", every=lambda settings: settings.logidav.interval_seconds, side="hub")
def check_guards(tenant: Tenant) -> None:
    if problems := unknown_guards(tenant):
        raise Refused(problems[0])


def enqueue_file(
    tenant: Tenant,
    source: str,
    drop: Drop,
    actor: str = SYSTEM,
    files: dict[str, StoredFile] | None = None,
    action: Action = Action.UPSERT,
) -> int:
    return intake.enqueue(
        tenant,
        Intake(source, drop, action),
        title=Message("Take in %(name)s", name=drop.name),
        actor=actor,
        key=drop.path,
        lane=f"intake-{source}",
        files=files,
    )


def _fail(job: Job, payload: Intake) -> None:
    refuse_untaken_rows(job, payload.source, payload.drop)
    file_away(job, payload.drop, "failed", write_report)


@job_kind("intake", Intake, lane="intake", clean_up=_fail)
def intake(job: Job, payload: Intake) -> None:
    tenant, source, drop = job.tenant, payload.source, payload.drop
    if was_done_before_restore(job, drop):
        return

    # What others change after that look counts as later than this file.
    wake_scan(tenant, FOLLOW_SCAN)
    with reporting_unreadable(job), open_drop(job, drop) as (path, _):
        catalog = Catalog(tenant, refresh_structure(tenant))
        translator = Translator(tenant, source, catalog.structure)
        contents = source_for(tenant, source, payload.action).read(path, drop.name, translator)

        who = source if job.actor == SYSTEM else job.actor
        cause = Cause(Kind.FILE, who, job.id, contents.new_product_id)
        arrived_at = drop.arrived_at or get_job(tenant, job.id).created_at
        with ShopView(catalog) as view:
            matching = start_matching(view, source, contents, drop.name, arrived_at)
            done = job.checkpoint(int)
            if done is None and not job.approved_by:
                taker = Taker(view, translator, source, cause, arrived_at)
                hold_if_harmful(job, trial_of(view, source, matching, taker, arrived_at))

        if done is None:
            if source == MAGENTO_FORM:
                forget_unknown_targets(tenant, source)
                if create_missing(catalog, translator, contents.changes()):
                    catalog = Catalog(tenant, refresh_structure(tenant))
                    translator = Translator(tenant, source, catalog.structure)
            with job.write():
                job.report(contents.warnings)
                job.progress(done := 0, contents.count)
                job.save_checkpoint(done)

        with ShopView(catalog) as view:
            taker = Taker(view, translator, source, cause, arrived_at)
            repeats = Repeats(view, translator, source, arrived_at)
            writing = _Writing(job, taker, repeats, catalog, source, done)
            writing.take(matching.changes())
            if matching.supplier and all(one.warning for one in contents.warnings):
                writing.take_missing(matching)

    notify_of_held_values(tenant, job.id)
    fail_if_incomplete(job, contents.warnings)
    fail_if_all_refused(job)
    file_away(job, drop, "complete", write_report)


class _Writing:
    """The checkpoint counts steps: each row, the note of what is missing, each missing product."""

    def __init__(
        self, job: Job, taker: Taker, repeats: Repeats, catalog: Catalog, source: str, done: int
    ) -> None:
        self._repeats = repeats
        self._job, self._taker, self._catalog, self._source = job, taker, catalog, source
        self._done_before, self._step = done, 0

    def take(self, changes: Iterable[ProductChange], *, are_rows: bool = True) -> None:
        job, remaining = self._job, iter(changes)
        self._step += sum(1 for _ in islice(remaining, max(self._done_before - self._step, 0)))
        for sifted in self._repeats.sift(job, remaining):
            news, repeated = sifted.news, sifted.repeats
            lines = self._taker.prepare(news)
            self._step += len(news) + len(repeated)
            # A batch commits with the note that it is done, so that none is done twice.
            with job.write():
                results = self._taker.take(lines)
                completeness, reports = self._catalog.completeness, self._source == LOGIDAV
                record_rows(job.tenant, job.id, results, completeness, reports_to_logidav=reports)
                record_repeats(job.tenant, job.id, repeated, reports_to_logidav=reports)
                job.report(problem for saved in results for problem in saved.problems)
                others = {PASSED_OVER: len(news) - len(lines), Result.UNCHANGED: len(repeated)}
                job.count(counts_of(results) + Counter(others))
                if are_rows:
                    job.progress(self._step)
                job.save_checkpoint(self._step)

    def take_missing(self, matching: Matching) -> None:
        """A file of which every row was refused says nothing of what the supplier lacks."""
        job = self._job
        if set(+Counter(get_job(job.tenant, job.id).counts)) == {Result.REFUSED}:
            return

        self._step += 1
        if self._step > self._done_before:
            missing, warnings = len(matching.missing()), matching.warnings()
            with job.write():
                matching.mark()
                job.report(warnings)
                job.count(+Counter({MISSING: missing}))
                job.save_checkpoint(self._step)
        self.take(matching.absences(), are_rows=False)
