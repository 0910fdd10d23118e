"""The receiver's state for each SKU: its last answered version, and any open attempt."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import delete, select

from skuway.importer.receiver.planning import EarlierTry
from skuway.importer.receiver.tables import applied_versions, line_tries
from skuway.product.encoding import from_json, to_json
from skuway.product.outcome import Outcome
from skuway.runtime.jobs.job import Job
from skuway.runtime.sharing.tables import count_tries
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among, upsert

RECEIVER = "receiver"


class Answered(NamedTuple):
    version: int
    outcome: Outcome | None = None


def last_answers(tenant: Tenant, keys: Collection[str]) -> dict[str, Answered]:
    query = select(applied_versions).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        return {
            row.sku_key: Answered(row.version, row.outcome and from_json(row.outcome, Outcome))
            for row in connection.execute(query.where(among(applied_versions.c.sku_key, keys)))
        }


def earlier_tries(tenant: Tenant, keys: Collection[str]) -> dict[str, EarlierTry]:
    query = (
        select(line_tries).filter_by(tenant=tenant.name).where(among(line_tries.c.sku_key, keys))
    )
    with tenant.database.read() as connection:
        rows = connection.execute(query)
        return {row.sku_key: from_json(row.earlier_try, EarlierTry) for row in rows}


def note_tries(job: Job, tries: Mapping[str, EarlierTry]) -> None:
    rows = [
        {"tenant": job.tenant.name, "sku_key": key, "earlier_try": to_json(one).decode()}
        for key, one in tries.items()
    ]
    with job.write() as connection:
        upsert(connection, line_tries, rows)


def note_answered(job: Job, keys: Collection[str], settled: Mapping[str, Answered]) -> None:
    """Close the attempts of `keys`. The versions in `settled` are never loaded again."""
    tenant = job.tenant.name
    rows = [
        {"tenant": tenant, "sku_key": key, "version": version, "outcome": to_json(outcome).decode()}
        for key, (version, outcome) in settled.items()
    ]
    tried = delete(line_tries).filter_by(tenant=tenant)
    counted = delete(count_tries).filter_by(tenant=tenant, load=RECEIVER)
    with job.write() as connection:
        upsert(connection, applied_versions, rows)
        connection.execute(tried.where(among(line_tries.c.sku_key, keys)))
        connection.execute(counted.where(among(count_tries.c.sku_key, keys)))
