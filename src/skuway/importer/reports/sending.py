"""Reading products from the shop and uploading them as reports for the hub."""

from collections.abc import Mapping, Sequence
from functools import partial
from hashlib import sha256
from io import BytesIO

from sqlalchemy import BigInteger, Boolean, Column, Index, String, Table, delete, select

from skuway.exchange import open_tree
from skuway.formats.shop_reports import report_name, write_report
from skuway.magento.destination import Destination, Look
from skuway.product.change import sku_key
from skuway.product.encoding import to_json
from skuway.product.observation import Observation
from skuway.product.structure import Structure
from skuway.runtime.sharing.looks import stored_look
from skuway.runtime.sharing.own_writes import with_own_writes
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among, upsert
from skuway.runtime.tables import metadata

# A digest of each product as it was last reported to the hub.
reported = Table(
    "reported_product",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("magento_id", BigInteger, nullable=False),
    Column("digest", String, nullable=False),
    Column("is_indexed", Boolean, nullable=False),
    Index("reported_product_by_id", "tenant", "magento_id"),
)


def runs_apart(tenant: Tenant) -> bool:
    return "hub" not in tenant.installation.settings.worker.sides


class Reporter:
    def __init__(
        self, tenant: Tenant, shop: Destination, structure: Structure, look: Look | None = None
    ) -> None:
        self._tenant = tenant
        self._observe = shop.observer(structure, asks_indexers=True)
        self._look = look or stored_look(tenant, "shop", Look)

    def report_changed(self, skus: Sequence[str]) -> None:
        """Report those that differ from what the hub was last told."""
        with with_own_writes(self._tenant, skus, partial(self._observe, skus)) as observations:
            digests = self._reported_digests([sku_key(one.sku) for one in observations])
            news = [
                one
                for one in observations
                if one.own_writes or _digest(one) != digests.get(sku_key(one.sku))
            ]
            for observation in news:
                observation.changed_after = self._look.changed_after if self._look else None
                observation.is_first_look = observation.changed_after is None
            # After a crash, the next look must know of them even if they are deleted by then.
            self._remember([one for one in news if sku_key(one.sku) not in digests], is_sent=False)
            self._send(news)

    def report_versions(self, versions: Mapping[str, int], *, are_answered: bool) -> None:
        """Report SKUs just before the first try at a version of the hub's, or after its answer."""
        skus = list(versions)
        by_key = {sku_key(sku): version for sku, version in versions.items()}
        with with_own_writes(self._tenant, skus, partial(self._observe, skus)) as observations:
            for observation in observations:
                observation.changed_after = self._look.last_complete if self._look else None
                if are_answered:
                    observation.answered_version = by_key[sku_key(observation.sku)]
                else:
                    observation.before_version = by_key[sku_key(observation.sku)]
            self._send(observations)

    def _reported_digests(self, keys: list[str]) -> dict[str, str]:
        query = select(reported.c.sku_key, reported.c.digest).filter_by(tenant=self._tenant.name)
        with self._tenant.database.read() as connection:
            return dict(connection.execute(query.where(among(reported.c.sku_key, keys))).all())

    def _send(self, observations: list[Observation]) -> None:
        if not observations:
            return

        tenant = self._tenant
        with open_tree(tenant.settings.exchange) as tree:
            path = f"{tenant.settings.menzzo.reports_folder}/{report_name()}"
            tree.upload(path, BytesIO(write_report(observations)))
        self._remember(observations, is_sent=True)

    def _remember(self, observations: list[Observation], *, is_sent: bool) -> None:
        if not observations:
            return

        tenant = self._tenant
        gone = [sku_key(one.sku) for one in observations if one.product is None]
        rows = [
            {"tenant": tenant.name, "sku_key": sku_key(one.sku), "magento_id": one.magento_id}
            | {"digest": _digest(one) if is_sent else "", "is_indexed": one.is_indexed}
            for one in observations
            if one.product
        ]
        with tenant.database.write() as connection:
            ours = delete(reported).filter_by(tenant=tenant.name)
            connection.execute(ours.where(reported.c.sku_key.in_(gone)))
            upsert(connection, reported, rows)


def _digest(one: Observation) -> str | None:
    facts = (one.product, one.magento_id, one.url, one.not_for_sale, one.is_indexed)
    return sha256(to_json(facts)).hexdigest()[:32] if one.product else None
