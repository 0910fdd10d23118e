"""Removing a supplier, so that nothing of theirs is left waiting for ever."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from sqlalchemy import delete, func, select

from skuway.exchange import ExchangeUnavailable, open_tree
from skuway.exchange.inbox import move_into
from skuway.formats.report import write_report
from skuway.hub.catalog.proposals import withdraw_proposals
from skuway.hub.catalog.rows import lock_catalog
from skuway.hub.catalog.tables import waiting
from skuway.hub.intake.suppliers.store import Supplier, get_supplier, suppliers
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.runtime.jobs.control import withdraw
from skuway.runtime.jobs.tables import jobs
from skuway.runtime.storage.installation import Tenant


class Waiting(Struct):
    """What a supplier has sent that is not in the catalog yet."""

    files: int
    """In the supplier's folder, or with a job that has not ended."""
    products: int
    """Changes that wait for a mapping."""


def what_waits(tenant: Tenant, supplier: Supplier) -> Waiting:
    files = len(_open_jobs(tenant, supplier))
    if supplier.uses_folder:
        with suppress(ExchangeUnavailable), open_tree(tenant.settings.exchange) as tree:
            files += len(tree.files(f"{supplier.folder}/pending"))

    parked = select(func.count()).select_from(waiting)
    with tenant.database.read() as connection:
        products = connection.scalar(parked.filter_by(tenant=tenant.name, source=supplier.name))
    return Waiting(files, products or 0)


def remove_supplier(tenant: Tenant, name: str, actor: str) -> Waiting:
    """Drop what waits, and return it. Files go to `failed`; products in the catalog stay."""
    supplier = get_supplier(tenant, name)
    reason = Message("The supplier %(name)s was removed by %(actor)s.", name=name, actor=actor)
    # First, so that an exchange which is away leaves the supplier as it was.
    files = _fail_pending_files(tenant, supplier, reason) if supplier.uses_folder else 0

    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        open_jobs = _open_jobs(tenant, supplier)
        for job_id in (*open_jobs, *_open_jobs(tenant, supplier, "fetch")):
            withdraw(tenant, job_id, reason)
        parked = connection.execute(delete(waiting).filter_by(tenant=tenant.name, source=name))
        withdraw_proposals(tenant, source=name)
        connection.execute(delete(suppliers).filter_by(tenant=tenant.name, name=name))
    return Waiting(files + len(open_jobs), parked.rowcount)


def _open_jobs(tenant: Tenant, supplier: Supplier, work: str = "intake") -> list[int]:
    lane = {"tenant": tenant.name, "lane": f"{work}-{supplier.name}", "ended_at": None}
    with tenant.database.read() as connection:
        return list(connection.scalars(select(jobs.c.id).filter_by(**lane)))


def _fail_pending_files(tenant: Tenant, supplier: Supplier, reason: str) -> int:
    pending, failed = f"{supplier.folder}/pending", f"{supplier.folder}/failed"
    moved = 0
    with open_tree(tenant.settings.exchange) as tree, TemporaryDirectory() as folder:
        write_report(report := Path(folder, "report.csv"), [Problem("supplier_removed", reason)])
        for entry in tree.files(pending):
            # A scan may take it first, and then its job is withdrawn.
            with suppress(FileNotFoundError), report.open("rb") as file:
                name = move_into(tree, f"{pending}/{entry.name}", failed)
                tree.upload(f"{failed}/{name}.report.csv", file, overwrite=True)
                moved += 1
    return moved
