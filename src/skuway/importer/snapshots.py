"""What direct loads overwrote in the shop, kept with their jobs so that they can be undone."""

import os
from collections.abc import Callable

from sqlalchemy import Column, ForeignKey, Index, String, Table, Text

from skuway.magento.destination import Destination
from skuway.product.change import ProductChange, sku_key
from skuway.product.encoding import to_json
from skuway.product.outcome import Outcome
from skuway.runtime.jobs.job import Job
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import insert_rows, upsert
from skuway.runtime.tables import RowId, metadata

direct_loads = Table(
    "direct_load",
    metadata,
    Column("job_id", RowId, ForeignKey("job.id", ondelete="CASCADE"), primary_key=True),
    Column("tenant", String, nullable=False),
    Column("shop", Text, nullable=False),
    Column("media", Text),
)

earlier_values = Table(
    "earlier_value",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("job_id", RowId, ForeignKey("job.id", ondelete="CASCADE"), nullable=False),
    Column("sku_key", String, nullable=False),
    # Absent for a product that the load created, and the other for one that it deleted.
    Column("earlier", Text),
    Column("written", Text),
    Index("earlier_value_by_job", "job_id", "sku_key"),
)


def portable(tenant: Tenant, place: str) -> str:
    """Name a sandbox or folder from the installation's own, so that this can be moved."""
    return place.removeprefix(f"{tenant.installation.folder}{os.sep}")


def earlier_keeper(
    job: Job, shop: Destination, media: str | None
) -> Callable[[list[Outcome]], None]:
    """Return the loader's `keep_earlier`. Its rows commit before the shop's do."""
    owner = {"tenant": job.tenant.name, "job_id": job.id}
    # A URL may hold a password; the settings give it again.
    folder = portable(job.tenant, media) if media and "://" not in media else None
    load = {**owner, "shop": portable(job.tenant, shop.name), "media": folder}

    def keep(outcomes: list[Outcome]) -> None:
        rows = [
            {
                **owner,
                "sku_key": sku_key(outcome.sku),
                "earlier": _text(outcome.earlier),
                "written": _text(outcome.written),
            }
            for outcome in outcomes
            if outcome.earlier or outcome.written
        ]
        if rows:
            with job.write() as connection:
                upsert(connection, direct_loads, [load])
                insert_rows(connection, earlier_values, rows)

    return keep


def _text(product: ProductChange | None) -> str | None:
    return to_json(product).decode() if product else None
