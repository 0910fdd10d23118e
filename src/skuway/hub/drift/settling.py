"""Ending drift, one way or the other. Both sides are read again first."""

from enum import StrEnum

from msgspec import Struct

from skuway.hub.catalog.fields import unflatten
from skuway.hub.catalog.records import Cause, Kind
from skuway.hub.catalog.writing import Catalog
from skuway.hub.drift.comparison import Comparison, Mismatch
from skuway.hub.drift.findings import (
    Drift,
    DriftKind,
    DriftSelection,
    all_drift,
    count_drift,
    forget,
    replace_findings,
)
from skuway.hub.drift.pairs import Pair, Sides, open_sides
from skuway.hub.drift.pull import places, report, settled_only, whole
from skuway.product.change import Members, ProductChange, sku_key
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.jobs.job import Job

SENT_AGAIN = "sent_again"


class Winner(StrEnum):
    OURS = "ours"
    THEIRS = "theirs"


class Settlement(Struct):
    winner: Winner
    selection: DriftSelection


class _Progress(Struct):
    last_sku: str = ""
    done: int = 0


def settle(job: Job, settlement: Settlement) -> None:
    progress = job.checkpoint(_Progress) or _Progress()
    if not progress.done:
        job.progress(0, sum(count_drift(job.tenant, settlement.selection).values()))

    with open_sides(job.tenant) as sides:
        settler = _Settler(job, sides)
        for listed in all_drift(job.tenant, settlement.selection, progress.last_sku):
            progress = _Progress(listed[-1].sku, progress.done + len(listed))
            settler.settle(listed, settlement.winner, progress)


class _Settler:
    def __init__(self, job: Job, sides: Sides) -> None:
        self._job = job
        self._sides = sides
        self._catalog = Catalog(job.tenant, sides.structure)
        self._comparison = Comparison(sides)
        self._cause = Cause(Kind.DRIFT, job.actor, job.id)

    def settle(self, listed: list[Drift], winner: Winner, progress: _Progress) -> None:
        pairs = self._sides.of_skus([drift.sku for drift in listed])
        mismatches = self._comparison.mismatches(pairs)
        now = {sku_key(drift.sku): drift for drift in self._comparison.drift(pairs)}
        seen = {sku_key(drift.sku): drift for drift in listed}

        with self._job.write():
            pairs = settled_only(self._job, self._sides, pairs)
            # A person chose for what was listed, not for what has happened since.
            chosen = [one for one in pairs if _is_as_listed(now.get(one.key), seen[one.key])]
            self._count(Result.UNCHANGED, len(pairs) - len(chosen))

            if winner is Winner.OURS:
                self._publish_ours(chosen, mismatches, now)
            else:
                self._take_theirs(chosen, mismatches, seen, now)

            left = [now[pair.key] for pair in pairs if pair.key in now]
            forget(self._job.tenant, seen)
            replace_findings(self._job.tenant, self._job.id, (), left)
            self._job.save_checkpoint(progress)
            self._job.progress(progress.done)

    def _take_theirs(
        self,
        pairs: list[Pair],
        mismatches: dict[str, list[Mismatch]],
        seen: dict[str, Drift],
        now: dict[str, Drift],
    ) -> None:
        changes = []
        for pair in pairs:
            drift, fields = now.pop(pair.key), {one.field for one in seen[pair.key].fields}
            if drift.kind is not DriftKind.DIFFERS:
                changes.append(whole(pair))
                continue

            taken = [one for one in mismatches[pair.key] if one.field in fields]
            changes.append(_theirs(drift.sku, taken))
            if rest := [one for one in drift.fields if one.field not in fields]:
                now[pair.key] = Drift(drift.sku, drift.kind, rest)

        results = self._catalog.record_live(changes, self._cause, places(self._sides, pairs))
        report(self._job, results)

    def _publish_ours(
        self, pairs: list[Pair], mismatches: dict[str, list[Mismatch]], now: dict[str, Drift]
    ) -> None:
        """A product is published whole, so all its differences end."""
        unknown = [now[pair.key].sku for pair in pairs if pair.ours is None]
        self._job.report(map(_not_ours, unknown))
        self._count(Result.REFUSED, len(unknown))

        lost, again, extra = [], [], {}
        for pair in (pair for pair in pairs if pair.ours):
            drift = now.pop(pair.key)
            if drift.kind is DriftKind.MISSING_IN_SHOP:
                lost.append(drift.sku)
            elif unsent := list(filter(_is_not_resent, mismatches.get(pair.key, ()))):
                extra[drift.sku] = unsent
            else:
                again.append(drift.sku)

        self._catalog.send_again(lost, self._cause, with_stock=True)
        self._catalog.send_again(again, self._cause)
        self._count(SENT_AGAIN, len(lost) + len(again))
        self._overwrite(extra)

    def _overwrite(self, mismatches: dict[str, list[Mismatch]]) -> None:
        """Note the shop's values, so that saving ours over them is a change and is published."""
        noted = Cause(Kind.DRIFT, self._job.actor)
        self._catalog.record_live([_theirs(*one) for one in mismatches.items()], noted, {})
        ours = [
            unflatten(sku, {one.field: _or_cleared(one.ours, one.theirs) for one in found})
            for sku, found in mismatches.items()
        ]
        report(self._job, self._catalog.save(ours, self._cause))

    def _count(self, name: str, count: int) -> None:
        if count:
            self._job.count({name: count})


def _is_as_listed(now: Drift | None, listed: Drift) -> bool:
    return now is not None and now.kind is listed.kind


def _is_not_resent(mismatch: Mismatch) -> bool:
    """Sending a product again sends no stock, and clears no field that the hub does not hold."""
    return mismatch.ours is None or mismatch.field.startswith("stock.")


def _theirs(sku: str, mismatches: list[Mismatch]) -> ProductChange:
    return unflatten(sku, {one.field: _or_cleared(one.theirs, one.ours) for one in mismatches})


def _or_cleared(value: object, other_side: object) -> object:
    return Members(exact=True) if value is None and isinstance(other_side, Members) else value


def _not_ours(sku: str) -> Problem:
    cause = "The hub does not have this product, so it has nothing to publish."
    return Problem(
        "missing_in_hub", cause, "Take it from the shop; then it can be deleted.", sku=sku
    )
