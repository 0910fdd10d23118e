"""Loading the hub's lines: each change once and in order, skipping any that is refused."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from skuway.formats.feedback import Answer, Verdict
from skuway.formats.jsonl import Publication
from skuway.importer.receiver import memory
from skuway.importer.receiver.answers import answer_of, fill_from_shop
from skuway.importer.receiver.images import fetch_images, read_image
from skuway.importer.receiver.late_edits import LateEdits
from skuway.importer.receiver.planning import Circumstances, EarlierTry, joined, plan
from skuway.importer.reports.sending import Reporter, runs_apart
from skuway.magento.destination import (
    BATCH,
    Destination,
    LoadOptions,
    NotForSaleTally,
    read_named,
)
from skuway.product.batches import change_bytes, sized_batches
from skuway.product.change import ProductChange, sku_key
from skuway.product.message import Message
from skuway.product.observation import OwnWrite
from skuway.product.outcome import Outcome, Result
from skuway.product.pending import PendingChange
from skuway.product.problem import Problem
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import SYSTEM
from skuway.runtime.sharing.count_journal import StoredCountJournal
from skuway.runtime.sharing.own_writes import record_own_writes
from skuway.runtime.sharing.restores import changed_after_backup, last_restore, survey_shop

_LINES_PER_LOAD = 2500


@dataclass
class _Line:
    publication: Publication
    key: str
    due: list[PendingChange] = field(default_factory=list)
    changes: list[ProductChange] = field(default_factory=list)
    """Those of `due` that are still to be loaded."""
    problems: list[Problem] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    is_in_shop: bool = False
    answer: Answer | None = None


def load_publications(
    job: Job, shop: Destination, lines: Iterable[Publication]
) -> Iterator[Answer]:
    """Yield an answer for each line, in order."""
    receiver, done = _Receiver(job, shop), 0
    for chunk in sized_batches(lines, _LINES_PER_LOAD, lambda line: change_bytes(line.change)):
        answers = [answer for some in _without_repeats(chunk) for answer in receiver.load(some)]
        job.progress(done := done + len(chunk))
        yield from answers

    if not_for_sale := shop.count_not_for_sale(receiver.tally).products:
        job.count({"not_for_sale": not_for_sale})


def report_again(job: Job, shop: Destination, lines: Iterable[Publication]) -> None:
    """For a file that comes again: a restored hub has lost the reports of its first load."""
    tenant = job.tenant
    reporter = Reporter(tenant, shop, shop.read_structure())
    skus = (line.change.sku for line in lines if line.version and "\0" not in line.change.sku)
    for some in sized_batches(skus, BATCH, len):
        by_key = {sku_key(sku): sku for sku in some}
        answered = memory.last_answers(tenant, list(by_key))
        if versions := {by_key[key]: one.version for key, one in answered.items()}:
            reporter.report_versions(versions, are_answered=True)


def _without_repeats(chunk: list[Publication]) -> Iterator[list[_Line]]:
    """Start a new batch at a repeated SKU, so that it sees what its first line wrote."""
    lines: list[_Line] = []
    versioned: set[str] = set()
    for publication in chunk:
        key = sku_key(publication.change.sku).replace("\0", "")
        if key in versioned:
            yield lines
            lines, versioned = [], set()
        lines.append(_Line(publication, key))
        if publication.version:
            versioned.add(key)
    yield lines


class _Receiver:
    def __init__(self, job: Job, shop: Destination) -> None:
        tenant = self._tenant = job.tenant
        self._job, self._shop = job, shop
        self._structure = shop.read_structure()
        self._options = LoadOptions(
            media=tenant.shop_media,
            read_image=partial(read_image, tenant),
            allowed_hosts=tenant.settings.images.allowed_hosts,
            sku_in_taken_url_keys=True,
            before_commit=job.check_owner,
            count_journal=StoredCountJournal(job, memory.RECEIVER),
        )
        survey_shop(tenant, shop.skus_updated_since)
        self.tally = NotForSaleTally()
        self._late_edits = LateEdits()
        self._restore = last_restore(tenant)

    def load(self, lines: list[_Line]) -> list[Answer]:
        answered = memory.last_answers(self._tenant, [line.key for line in lines])
        applied = {key: one.version for key, one in answered.items()}
        for line in lines:
            _choose_due(line, answered.get(line.key) or memory.Answered(0))
        self._plan([line for line in lines if line.due])

        open_lines = [line for line in lines if line.changes]
        fetch_images(self._tenant, (change for line in open_lines for change in line.changes))
        self._load_together(open_lines)
        self._free_stock([line for line in lines if any(one.frees_stock for one in line.due)])
        self._record_own_writes(open_lines)
        self._record_answers([line for line in lines if line.answer is None])

        answers = [line.answer for line in lines if line.answer]
        self._job.count(Counter(answer.result for answer in answers))
        fill_from_shop(answers, self._shop, self._structure, self._tenant.settings.menzzo)
        versions = {
            line.publication.change.sku: max(applied.get(line.key, 0), _settled_version(line))
            for line in lines
            if line.publication.version
        }
        self._report(versions, are_answered=True)
        return answers

    def _plan(self, lines: list[_Line]) -> None:
        tenant, restore, keys = self._tenant, self._restore, [line.key for line in lines]
        tries = memory.earlier_tries(tenant, keys)
        untried = [line for line in lines if line.key not in tries]
        first_versions = {line.publication.change.sku: line.due[0].version for line in untried}
        self._report(first_versions, are_answered=False)

        named = (pending.change for line in lines for pending in line.due)
        in_shop = read_named(self._shop, self._structure, named)
        outdated = changed_after_backup(tenant, keys) if restore else set()
        self._late_edits = LateEdits()
        for line in lines:
            circumstances = Circumstances(
                in_shop.get(line.key),
                tries.get(line.key),
                restore.restored_at if restore else None,
                restore.backup_at if restore and line.key in outdated else None,
            )
            planned = plan(line.due, circumstances)
            line.changes, line.problems = planned.changes, planned.problems
            line.is_in_shop = line.key in in_shop
            # Only a database has a transaction in which to check.
            if line.is_in_shop and not tenant.settings.shop.api:
                self._late_edits.watch(in_shop[line.key], line.due, line.changes)
            if line.is_in_shop and line.key in tries and tries[line.key].before is None:
                line.results.append(Result.CREATED)

        first_tries = {
            line.key: EarlierTry(line.due[-1].version, in_shop.get(line.key)) for line in untried
        }
        memory.note_tries(self._job, first_tries)

    def _load_together(self, lines: list[_Line]) -> None:
        """Load each line as one change. Where that is refused, try its changes one by one."""
        outcomes = self._outcomes(lines, [joined(line.changes) for line in lines])
        refused = []
        for line, outcome in zip(lines, outcomes, strict=True):
            if outcome.result is Result.REFUSED and len(line.changes) > 1:
                refused.append(line)
            else:
                _add_outcome(line, outcome)

        while refused:
            changes = [line.changes.pop(0) for line in refused]
            outcomes = self._outcomes(refused, changes)
            for line, change, outcome in zip(refused, changes, outcomes, strict=True):
                if outcome.result is Result.REFUSED and line.changes and not line.is_in_shop:
                    # The next change may mend what keeps the product from being created.
                    line.changes[0] = joined([change, line.changes[0]])
                else:
                    _add_outcome(line, outcome)
            refused = [line for line in refused if line.changes]

    def _outcomes(self, lines: list[_Line], changes: list[ProductChange]) -> list[Outcome]:
        """The loader does not keep the order of lines, so each is found again by its origin."""
        wholes = [line.publication.change for line in lines]
        located = [
            replace(change, sku=whole.sku, origin=whole.origin)
            for whole, change in zip(wholes, changes, strict=True)
        ]
        check = self._late_edits.check if self._late_edits.expected else None
        options = dataclasses.replace(self._options, keep_earlier=check)
        loaded = self._shop.load(located, options) if located else ()
        by_origin = {outcome.origin: outcome for outcome in loaded}
        for outcome in by_origin.values():
            self.tally.add(outcome)
        return [by_origin[whole.origin] for whole in wholes]

    def _free_stock(self, lines: list[_Line]) -> None:
        if lines:
            ids = self._shop.find_products([line.publication.change.sku for line in lines])
            freed = self._shop.free_stranded(ids.values())
            for line in lines:
                line.results[:0] = [Result.UPDATED] if ids.get(line.key) in freed else []

    def _record_own_writes(self, lines: list[_Line]) -> None:
        """A restored hub no longer knows these lines, and must not take them for others' edits."""
        is_apart, restore = runs_apart(self._tenant), self._restore
        writes = (
            OwnWrite(
                ProductChange(line.publication.change.sku, values=pending.change.values),
                who=pending.source or SYSTEM,
                from_source=pending.source is not None,
            )
            for line in lines
            if Result.UPDATED in line.results
            for pending in line.due
            if is_apart or (restore and pending.arrived_at < restore.restored_at)
        )
        record_own_writes(self._tenant, writes)

    def _record_answers(self, lines: list[_Line]) -> None:
        outcomes = list(map(_outcome, lines))
        settled = {}
        for line, outcome in zip(lines, outcomes, strict=True):
            line.answer = answer_of(outcome, line.publication.version)
            if version := _settled_version(line):
                settled[line.key] = memory.Answered(version, replace(outcome, origin=None))

        with self._job.write():
            memory.note_answered(self._job, [line.key for line in lines], settled)
            self._job.report(problem for outcome in outcomes for problem in outcome.problems)

    def _report(self, versions: dict[str, int], *, are_answered: bool) -> None:
        if runs_apart(self._tenant):
            reporter = Reporter(self._tenant, self._shop, self._structure)
            for some in sized_batches(versions.items(), BATCH, len):
                reporter.report_versions(dict(some), are_answered=are_answered)


def _choose_due(line: _Line, last: memory.Answered) -> None:
    publication, applied = line.publication, last.version
    if publication.version is None or not publication.changes:
        line.changes = [publication.change]
    elif publication.version < applied:
        line.answer = Answer(
            publication.change.sku,
            version=publication.version,
            result=Verdict.SUPERSEDED,
            error=Message("The shop has already been sent version %(applied)s.", applied=applied),
        )
    elif publication.version == applied and last.outcome:
        line.results, line.problems = [last.outcome.result], last.outcome.problems
    else:
        line.due = [pending for pending in publication.changes if pending.version > applied]


def _add_outcome(line: _Line, outcome: Outcome) -> None:
    line.results.append(outcome.result)
    line.problems += outcome.problems
    if outcome.result is not Result.REFUSED:
        line.is_in_shop = outcome.product_id is not None and outcome.result is not Result.DELETED


def _outcome(line: _Line) -> Outcome:
    """A line is refused if its last change is. An earlier refusal stands among its problems."""
    whole, results = line.publication.change, line.results
    if not results:
        is_refused = not all(problem.warning for problem in line.problems)
        result = Result.REFUSED if is_refused else Result.UNCHANGED
    elif results[-1] in (Result.REFUSED, Result.DELETED):
        result = results[-1]
    else:
        kinds = (Result.CREATED, Result.UPDATED)
        result = next((kind for kind in kinds if kind in results), Result.UNCHANGED)

    problems = [replace(one, sku=whole.sku, origin=whole.origin) for one in line.problems]
    return Outcome(whole.sku, result, origin=whole.origin, problems=problems)


def _settled_version(line: _Line) -> int:
    """Return the version not to load again. A failed creation has none: it is retried."""
    is_refused = line.answer is not None and line.answer.result is Verdict.REFUSED
    if not line.due or (is_refused and not line.is_in_shop):
        return 0
    return line.publication.version or 0
