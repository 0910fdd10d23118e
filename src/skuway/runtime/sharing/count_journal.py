"""Recording the first attempt to write each quantity, so that a retry cannot undo a sale."""

import secrets
from collections.abc import Sequence

from sqlalchemy import select

from skuway.product.change import ProductChange, sku_key
from skuway.product.counts import FirstTry
from skuway.product.encoding import from_json, to_json
from skuway.runtime.jobs.job import Job
from skuway.runtime.sharing.tables import count_tries
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import now


class StoredCountJournal:
    """The journal of one run of a load. It ignores that run's own, rolled back, attempts.

    With `may_have_run`, a restore has lost the record, so every count may have been written.
    """

    def __init__(self, job: Job, load: str, *, may_have_run: bool = False) -> None:
        self._job = job
        self._load = {"tenant": job.tenant.name, "load": load}
        self._run = secrets.token_hex(8)
        self._unrecorded = FirstTry(None) if may_have_run else None

    def first_tries(self, changes: Sequence[ProductChange]) -> list[FirstTry | None]:
        query = select(count_tries).filter_by(**self._load).where(count_tries.c.run != self._run)
        query = query.where(count_tries.c.sku_key.in_([sku_key(one.sku) for one in changes]))
        with self._job.tenant.database.read() as connection:
            found = {
                (row.sku_key, row.change): from_json(row.first_try, FirstTry)
                for row in connection.execute(query)
            }
        return [found.get((sku_key(one.sku), _name(one)), self._unrecorded) for one in changes]

    def record(self, tries: Sequence[tuple[ProductChange, FirstTry]]) -> None:
        shared = self._load | {"run": self._run, "at": now()}
        rows = [
            shared
            | {"sku_key": sku_key(change.sku), "change": _name(change)}
            | {"first_try": to_json(first).decode()}
            for change, first in tries
        ]
        with self._job.write() as connection:
            upsert(connection, count_tries, rows)


def _name(change: ProductChange) -> str:
    if change.version or not change.origin:
        return str(change.version or "")
    return f"{change.origin.file}:{change.origin.row}"
