"""Loading publications, never an older version over a newer, and answering each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from sqlalchemy import select

from skuway.formats.feedback import Answer, Verdict
from skuway.formats.jsonl import Publication
from skuway.magento.loader import LoadOptions, load
from skuway.magento.metadata import read_structure
from skuway.magento.shop import Shop
from skuway.product.change import ProductChange, sku_key
from skuway.product.one_time import still_due, with_only
from skuway.product.outcome import Outcome
from skuway.runtime.database import upsert
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.job import Job
from skuway.shop.receiver.answers import answer_of, fill_from_shop
from skuway.shop.receiver.images import fetch_images, read_image
from skuway.shop.receiver.tables import applied_versions

_LINES_PER_LOAD = 5000
_OUTCOMES_PER_NOTE = 500


def load_publications(job: Job, shop: Shop, lines: Iterable[Publication]) -> Iterator[Answer]:
    """Yield an answer for each line, in order."""
    tenant, structure = job.tenant, read_structure(shop)
    options = LoadOptions(
        media=tenant.shop_media,
        read_image=partial(read_image, tenant),
        allowed_hosts=tenant.settings.images.allowed_hosts,
        sku_in_taken_url_keys=True,
        structure=structure,
        before_commit=job.check_owner,
    )

    done, remaining = 0, iter(lines)
    while chunk := list(islice(remaining, _LINES_PER_LOAD)):
        answers = _load_chunk(job, shop, chunk, options)
        fill_from_shop(answers, shop, structure, tenant.settings.menzzo)
        job.progress(done := done + len(chunk))
        yield from answers


def _load_chunk(
    job: Job, shop: Shop, chunk: list[Publication], options: LoadOptions
) -> list[Answer]:
    changes, answers = _sort_out(job.tenant, chunk)
    job.count(Counter(answer.result for answer in answers.values()))
    fetch_images(job.tenant, changes)

    # The loader does not keep the order of lines, so each is found again by its place.
    places = {line.change.origin: place for place, line in enumerate(chunk)}
    outcomes = load(shop, changes, options)
    while some := list(islice(outcomes, _OUTCOMES_PER_NOTE)):
        fresh = [answer_of(outcome, chunk[places[outcome.origin]].version) for outcome in some]
        answers |= {places[outcome.origin]: one for outcome, one in zip(some, fresh, strict=True)}
        _note(job, some, fresh)

    return [answers[place] for place in range(len(chunk))]


def _sort_out(
    tenant: Tenant, chunk: list[Publication]
) -> tuple[list[ProductChange], dict[int, Answer]]:
    """Return the changes to load, and by their place the answers of lines that come too late."""
    applied = _applied_versions(tenant, {sku_key(line.change.sku) for line in chunk})
    newest = dict(applied)

    changes, late = [], {}
    for place, line in enumerate(chunk):
        key = sku_key(line.change.sku)
        if line.version is None:
            changes.append(line.change)
        elif line.version < newest.get(key, 0):
            error = f"The shop has already been sent version {newest[key]}."
            late[place] = Answer(
                line.change.sku, version=line.version, result=Verdict.SUPERSEDED, error=error
            )
        else:
            newest[key] = line.version
            changes.append(with_only(line.change, still_due(line.once, applied.get(key, 0))))
    return changes, late


def _applied_versions(tenant: Tenant, keys: set[str]) -> dict[str, int]:
    query = select(applied_versions.c.sku_key, applied_versions.c.version)
    storable = [key for key in keys if "\0" not in key]
    query = query.filter_by(tenant=tenant.name).where(applied_versions.c.sku_key.in_(storable))
    with tenant.database.read() as connection:
        return {row.sku_key: row.version for row in connection.execute(query)}


def _note(job: Job, outcomes: list[Outcome], answers: list[Answer]) -> None:
    written = {
        sku_key(answer.sku): answer.version
        for answer in answers
        if answer.version and answer.result is not Verdict.REFUSED
    }
    tenant = job.tenant.name
    rows = [{"tenant": tenant, "sku_key": key, "version": one} for key, one in written.items()]
    with job.write() as connection:
        upsert(connection, applied_versions, rows)
        job.count(Counter(outcome.result for outcome in outcomes))
        job.report(problem for outcome in outcomes for problem in outcome.problems)
