"""Correcting a job's counts and problems by what happened to its work afterwards."""

from collections import Counter
from collections.abc import Iterable, Mapping

from sqlalchemy import insert, select, update

from skuway.product.encoding import from_json, to_json, to_stored_json
from skuway.product.problem import Problem
from skuway.runtime.jobs.tables import job_problems, jobs
from skuway.runtime.storage.installation import Tenant


def amend_job(
    tenant: Tenant, job_id: int, counts: Mapping[str, int], problems: Iterable[Problem]
) -> None:
    """Add to its counts, which may be negative, in the open transaction. It may have ended."""
    query = select(jobs.c.counts).filter_by(tenant=tenant.name, id=job_id)
    rows = [
        {"code": one.code, "warning": one.warning, "problem": to_stored_json(one)}
        for one in problems
    ]
    with tenant.database.write() as connection:
        stored = connection.execute(query.with_for_update(key_share=True)).scalar_one()
        totals = Counter(from_json(stored, dict[str, int]))
        totals.update(counts)
        amended = to_json(dict(+totals)).decode()
        connection.execute(update(jobs).filter_by(id=job_id).values(counts=amended))
        if rows:
            connection.execute(insert(job_problems).values(tenant=tenant.name, job_id=job_id), rows)
