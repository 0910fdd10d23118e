"""Storing the values that wait for a person: suggestions, and prices that a guard holds."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select, tuple_

from skuway.hub.catalog.records import Proposal
from skuway.hub.catalog.rows import batches, json_text
from skuway.hub.catalog.tables import proposals
from skuway.product.encoding import from_json
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among


class Proposals:
    """The proposals for a batch's products. A later one for a field replaces the earlier."""

    def __init__(self, tenant: Tenant, keys: Collection[str]) -> None:
        self._tenant = tenant
        self._by_product: dict[str, dict[str, Proposal]] = {}
        self._touched: set[tuple[str, str]] = set()

        query = (
            select(proposals).filter_by(tenant=tenant.name).where(among(proposals.c.sku_key, keys))
        )
        with tenant.database.read() as connection:
            for row in connection.execute(query):
                of_product = self._by_product.setdefault(row.sku_key, {})
                of_product[row.field] = from_json(row.proposal, Proposal)

    def of(self, key: str) -> dict[str, Proposal]:
        return self._by_product.get(key, {})

    def put(self, key: str, proposal: Proposal) -> None:
        self._by_product.setdefault(key, {})[proposal.field] = proposal
        self._touched.add((key, proposal.field))

    def drop(self, key: str, field: str) -> None:
        if self.of(key).pop(field, None):
            self._touched.add((key, field))

    def store(self, connection: Connection) -> None:
        tenant = self._tenant.name
        place = tuple_(proposals.c.sku_key, proposals.c.field)
        for some in batches(self._touched):
            theirs = proposals.c.sku_key.in_({key for key, _ in some}) & place.in_(some)
            connection.execute(delete(proposals).filter_by(tenant=tenant).where(theirs))

        rows = [
            {"sku_key": key, "field": field, "is_held": one.guard is not None, "source": one.source}
            | {"job_id": one.cause.job_id, "proposal": json_text(one)}
            for key, field in sorted(self._touched)
            if (one := self.of(key).get(field))
        ]
        if rows:
            connection.execute(insert(proposals).values(tenant=tenant), rows)


def withdraw_proposals(tenant: Tenant, **whose: object) -> int:
    """Drop those of a `job_id` or a `source`, and return how many there were."""
    with tenant.database.write() as connection:
        return connection.execute(delete(proposals).filter_by(tenant=tenant.name, **whose)).rowcount
