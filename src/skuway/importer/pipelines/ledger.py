"""What a job has written and counted, row by row, so that its counts outlast any stop.

The shop and our database commit apart. A row that was written just before a stop looks
unchanged to the next attempt, so each result is noted before the shop commits it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum

from msgspec.structs import replace
from sqlalchemy import delete, insert, select

from skuway.importer.pipelines.tables import loaded_rows
from skuway.product.encoding import from_json, to_json
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Origin
from skuway.runtime.jobs.job import Job

_RESULTS = (None, *Result)

Mark = tuple[str, int, Result]


class Stage(StrEnum):
    WRITING = "writing"
    """About to be committed in the shop."""
    UNLINKED = "unlinked"
    """Committed and counted, but its links wait for a later product."""
    DONE = "done"


class _Results:
    """A result for each row of each file, in one byte, since there may be millions."""

    def __init__(self) -> None:
        self._files: dict[str, bytearray] = defaultdict(bytearray)

    def put(self, marks: Iterable[Mark]) -> None:
        for file, row, result in marks:
            rows = self._files[file]
            rows.extend(bytes(max(0, row + 1 - len(rows))))
            rows[row] = _RESULTS.index(result)

    def get(self, origin: Origin | None) -> Result | None:
        rows = self._files.get(origin.file) if origin else None
        if not (rows and origin and origin.row) or origin.row >= len(rows):
            return None
        return _RESULTS[rows[origin.row]]


class Ledger:
    """The rows of the files that a job is loading now. It writes even if the job is cancelled."""

    def __init__(self, job: Job) -> None:
        self.job = job.despite_stop()
        self._earlier = {stage: _Results() for stage in Stage}
        self.done: Counter[str] = Counter()
        """How many rows are done, by result, in all attempts."""
        self._not_for_sale = 0

        query = select(loaded_rows).filter_by(tenant=job.tenant.name, job_id=job.id).order_by("id")
        with job.tenant.database.read() as connection:
            for row in connection.execute(query.execution_options(yield_per=50)):
                marks = from_json(row.rows, list[Mark])
                self._earlier[row.stage].put(marks)
                if row.stage == Stage.DONE:
                    self.done.update(result for _, _, result in marks)

    def is_done(self, origin: Origin | None) -> bool:
        """Whether an earlier attempt has written and counted this row."""
        return self._earlier[Stage.DONE].get(origin) is not None

    def with_first_result(self, outcome: Outcome) -> Outcome:
        """Restore the result of a row that an earlier attempt wrote but did not count."""
        earlier = self._earlier[Stage.WRITING].get(outcome.origin)
        is_repeat = outcome.result is Result.UNCHANGED or (
            outcome.result is Result.UPDATED and earlier is Result.CREATED
        )
        if earlier is None or not is_repeat:
            return outcome
        problems = [problem for problem in outcome.problems if problem.code != "unknown_sku"]
        return replace(outcome, result=earlier, problems=problems)

    def note_writing(self, outcomes: Sequence[Outcome]) -> None:
        """Call this before the shop commits them. Any thread may."""
        self._note(Stage.WRITING, _marks(map(self.with_first_result, outcomes)))

    def count_unlinked(self, outcomes: Sequence[Outcome]) -> None:
        """Count products that are in the shop, though their outcomes are still to come."""
        unlinked = self._earlier[Stage.UNLINKED]
        marks = _marks(
            self.with_first_result(one) for one in outcomes if not unlinked.get(one.origin)
        )
        if marks:
            with self.job.write():
                self._note(Stage.UNLINKED, marks)
                self.job.count(Counter(result for _, _, result in marks))
            unlinked.put(marks)

    def uncount_unlinked(self, origins: Iterable[Origin | None]) -> None:
        """Call this in the transaction that counts these rows' final outcomes."""
        counted = Counter(filter(None, map(self._earlier[Stage.UNLINKED].get, origins)))
        if counted:
            self.job.count({result: -count for result, count in counted.items()})

    def count_not_for_sale(self, outcomes: Iterable[Outcome]) -> None:
        """Count them as they are written, so that a stop loses none."""
        more = sum(bool(outcome.not_for_sale) for outcome in outcomes)
        self.correct_not_for_sale(self._not_for_sale + more)

    def correct_not_for_sale(self, products: int) -> None:
        """Set this attempt's count, since a later row may have brought a parent or stock."""
        if products != self._not_for_sale:
            self.job.count({"not_for_sale": products - self._not_for_sale})
            self._not_for_sale = products

    def note_done(self, outcomes: Sequence[Outcome]) -> None:
        self._note(Stage.DONE, _marks(outcomes))
        self.done.update(outcome.result for outcome in outcomes)

    def clear(self) -> None:
        with self.job.write() as connection:
            connection.execute(delete(loaded_rows).filter_by(job_id=self.job.id))

    def _note(self, stage: Stage, marks: list[Mark]) -> None:
        row = {"tenant": self.job.tenant.name, "job_id": self.job.id, "stage": stage}
        with self.job.write() as connection:
            connection.execute(insert(loaded_rows).values(**row, rows=to_json(marks).decode()))


def _marks(outcomes: Iterable[Outcome]) -> list[Mark]:
    return [
        (one.origin.file, one.origin.row, one.result)
        for one in outcomes
        if one.origin and one.origin.row
    ]
