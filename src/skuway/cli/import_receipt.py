"""How `skuway import` shows its progress and its receipt."""

import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from time import perf_counter

import typer

from skuway.cli.import_advice import with_flags
from skuway.cli.output import printable
from skuway.formats.spool import Spool
from skuway.importer.direct import ProblemGroup, Receipt
from skuway.product.change import ADMIN, Value
from skuway.product.encoding import to_json
from skuway.product.not_for_sale import LABELS
from skuway.product.outcome import Difference, Outcome, Result
from skuway.product.problem import Problem

VALUE_CHARACTERS = 100

_KINDS = {"attribute_set": "Attribute sets", "attribute": "Attributes", "category": "Categories"}
_WOULD = {
    Result.CREATED: "would be created",
    Result.UPDATED: "would be updated",
    Result.DELETED: "would be deleted",
}


class Report:
    def __init__(self, receipt: Receipt, *, dry_run: bool, as_json: bool) -> None:
        self.count = 0
        self.refused_files: list[Path] = []
        self.stopped_by: Problem | None = None
        self.job_id: int | None = None
        self.undo_needs_shop = False
        self.is_sandbox = False
        self.stale_caches: Collection[str] = ()
        """Magento's cache types that the import made stale."""
        self.cache_error: str | None = None
        self.are_caches_cleaned = False
        self._receipt = receipt
        self._dry_run = dry_run
        self._outcomes: Spool[bytes] | None = Spool() if as_json else None
        self._start = perf_counter()

    def add(self, outcome: Outcome) -> None:
        self.count += 1
        if self._outcomes is not None:
            outcome.earlier = None
            text = to_json(outcome)
            self._outcomes.append(with_flags(text.decode()).encode() if outcome.problems else text)
        elif self._dry_run and outcome.result in _WOULD:
            lines = [f"{outcome.sku} {_WOULD[outcome.result]}"]
            lines += (f"  {difference_line(difference)}" for difference in outcome.differences)
            typer.echo("\n".join(map(printable, lines)))

    def show(self) -> None:
        if self._outcomes is not None:
            self._show_json(self._outcomes)
        else:
            for group in self._receipt.problems:
                _show_problems(group)
            typer.echo("\n".join([*self._counts(), *self._next_steps()]))
        if self.stopped_by:
            typer.secho(
                f"Stopped early. {with_flags(printable(self.stopped_by))}", err=True, fg="red"
            )
            typer.echo("What is counted above is done. Run it again for the rest.", err=True)

    def _show_json(self, outcomes: Iterable[bytes]) -> None:
        summary = {
            "dry_run": self._dry_run,
            "counts": self._receipt.products,
            "not_for_sale": self._receipt.not_for_sale,
            "structure": self._receipt.structure,
            "problems": self._receipt.problems,
            "refused_files": list(map(str, self.refused_files)),
            "job_id": self.job_id,
            "cache_command": self._cache_command(),
            "cache_error": self.cache_error,
            "error": self.stopped_by,
        }
        # The outcomes may be millions, so they are written one by one.
        output = sys.stdout.buffer
        output.write(with_flags(to_json(summary).decode()).encode()[:-1] + b',"outcomes":[')
        output.writelines(b"," * bool(index) + one for index, one in enumerate(outcomes))
        output.write(b"]}\n")
        output.flush()

    def _counts(self) -> Iterator[str]:
        receipt = self._receipt
        for kind, counts in receipt.structure.items():
            yield f"{_KINDS.get(kind, kind)}: {_summed(counts)}"
        if any(receipt.products.values()) or not receipt.structure:
            yield f"Products: {_summed(receipt.products)}"
        if (unsold := receipt.not_for_sale).products:
            why = "; ".join(f"{count:,} {LABELS[one]}" for one, count in unsold.reasons.items())
            yield f"Not for sale: {unsold.products:,} ({why})"
        if self._dry_run:
            yield "This was a dry run: nothing was written."
        else:
            place = " This is the sandbox, not a real shop." if self.is_sandbox else ""
            yield f"It took {perf_counter() - self._start:.1f} s.{place}"

    def _next_steps(self) -> Iterator[str]:
        for path in self.refused_files:
            yield f"Refused rows, to correct and import again: {path}"
        if self.job_id:
            shop = " --shop URL" if self.undo_needs_shop else ""
            yield f"Undo with: skuway undo {self.job_id}{shop}"
        if self.cache_error:
            yield printable(self.cache_error)
        if command := self._cache_command():
            yield f"Shoppers see these changes only after you run: {command}"
        elif self.stale_caches:
            yield f"Cleaned Magento's caches: {', '.join(sorted(self.stale_caches))}."

    def _cache_command(self) -> str | None:
        if not self.stale_caches or self.are_caches_cleaned:
            return None
        return f"bin/magento cache:clean {' '.join(sorted(self.stale_caches))}"


def with_progress(outcomes: Iterable[Outcome], total: int) -> Iterator[Outcome]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        yield from progress.track(outcomes, total, description="Importing")


def _show_problems(group: ProblemGroup) -> None:
    kind = "Warning" if group.warning else "Refused"
    title = ", ".join(filter(None, (group.code.replace("_", " "), group.field)))
    colour = "yellow" if group.warning else "red"
    typer.secho(printable(f"{kind}: {title} ({group.count:,})"), err=True, fg=colour)
    for problem in group.examples:
        typer.echo(f"  {with_flags(printable(problem))}", err=True)
    if more := group.count - len(group.examples):
        typer.echo(f"  and {more:,} more; --json lists them all.", err=True)


def _summed(counts: dict[Result, int]) -> str:
    return ", ".join(
        f"{count:,} {result}"
        for result, count in counts.items()
        if count or result is not Result.DELETED
    )


def difference_line(difference: Difference) -> str:
    store = f" ({difference.store})" if difference.store not in (None, ADMIN) else ""
    return f"{difference.field}{store}: {_value(difference.before)} -> {_value(difference.after)}"


def _value(value: Value) -> str:
    if value is None or value == []:
        return "(none)"
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text if len(text) <= VALUE_CHARACTERS else f"{text[:VALUE_CHARACTERS]}…"
