"""Resolving drift: accept the shop's values, or publish the earlier ones again."""

from collections import Counter
from enum import StrEnum
from functools import reduce

from msgspec import Struct
from msgspec.structs import replace

from skuway.hub.catalog.batch import Batch, Sending
from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.revision import refused
from skuway.hub.catalog.structure import refresh_structure
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.follow.findings import (
    Drift,
    DriftKind,
    DriftSelection,
    all_drift,
    changes_back,
    count_drift,
    forget,
    list_drift,
)
from skuway.product.change import ProductChange, sku_key
from skuway.product.folding import fold
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.records import get_job

SENT_AGAIN = "sent_again"

_RESULT_OF_TAKING = {
    DriftKind.DIFFERS: Result.UPDATED,
    DriftKind.MISSING_IN_HUB: Result.CREATED,
    DriftKind.MISSING_IN_SHOP: Result.DELETED,
}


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
    tenant = job.tenant
    # The decision covers only the drift that was listed when it was made.
    selection = replace(settlement.selection, found_by=get_job(tenant, job.id).created_at)
    progress = job.checkpoint(_Progress) or _Progress()
    if not progress.done:
        job.progress(0, sum(count_drift(tenant, selection).values()))

    catalog = Catalog(tenant, refresh_structure(tenant))
    with ShopView(catalog) as view:
        for listed in all_drift(tenant, selection, progress.last_sku):
            progress = _Progress(listed[-1].sku, progress.done + len(listed))
            skus = [drift.sku for drift in listed]
            view.refresh(skus)

            with job.write(), catalog.batch(skus) as batch:
                chosen = list_drift(tenant, replace(selection, skus=skus), limit=len(skus))
                if settlement.winner is Winner.OURS:
                    counts = _publish_ours(job, catalog, batch, chosen, selection)
                else:
                    counts = _take_theirs(job, chosen, selection)

                job.count(counts + Counter({Result.UNCHANGED.value: len(listed) - counts.total()}))
                job.save_checkpoint(progress)
                job.progress(progress.done)


def _take_theirs(job: Job, chosen: list[Drift], selection: DriftSelection) -> Counter[str]:
    """The hub holds the shop's values already. A stranded product is listed until it is freed."""
    counts = Counter[str]()
    for kind, result in _RESULT_OF_TAKING.items():
        keys = [sku_key(drift.sku) for drift in chosen if drift.kind is kind]
        forget(job.tenant, keys, replace(selection, kind=kind))
        counts[result] += len(keys)
    return counts


def _publish_ours(
    job: Job, catalog: Catalog, batch: Batch, chosen: list[Drift], selection: DriftSelection
) -> Counter[str]:
    cause = Cause(Kind.DRIFT, job.actor, job.id)
    back = changes_back(job.tenant, [sku_key(drift.sku) for drift in chosen], selection)

    results: list[Saved] = []
    for drift in chosen:
        key = sku_key(drift.sku)
        if drift.kind is DriftKind.MISSING_IN_SHOP:
            given = catalog.recreatable(batch.products[key].document)
        elif drift.kind is DriftKind.STRANDED:
            given = ProductChange(drift.sku)
        elif key in back:
            given = reduce(fold, back[key])
        else:
            results.append(refused(ProductChange(drift.sku), None, [_not_ours(drift.sku)]))
            continue

        change = catalog.validated(batch, given)
        if isinstance(change, ProductChange):
            frees_stock = drift.kind is DriftKind.STRANDED
            change = batch.apply(change, cause, Sending(frees_stock=frees_stock))
        results.append(change)

    job.report(problem for saved in results for problem in saved.problems)
    return Counter(
        saved.result if saved.result is Result.REFUSED else SENT_AGAIN for saved in results
    )


def _not_ours(sku: str) -> Problem:
    cause = Message("This product was created in the shop, so the hub has nothing to publish.")
    return Problem(
        "missing_in_hub", cause, Message("Take it from the shop; then it can be deleted."), sku=sku
    )
