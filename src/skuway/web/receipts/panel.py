"""What a job's page shows of its file's receipt."""

from msgspec import Struct

from skuway.hub.publish.trace import reason_for_delay
from skuway.hub.receipts.reading import list_rows, receipt_of
from skuway.hub.receipts.records import ReceiptRow, Status
from skuway.runtime.jobs.records import JobRecord
from skuway.runtime.storage.installation import Tenant

ROWS_PER_PAGE = 50


class ReceiptPanel(Struct):
    statuses: dict[Status, int]
    not_for_sale: dict[str, int]
    delay: str | None
    """Why the rows that are on their way do not arrive."""
    status: Status | None
    rows: list[ReceiptRow]
    total: int
    page: int
    size: int = ROWS_PER_PAGE


def receipt_panel(
    tenant: Tenant, job: JobRecord, status: Status | None, page: int
) -> ReceiptPanel | None:
    if (receipt := receipt_of(tenant, job)) is None:
        return None

    statuses = receipt.statuses
    total = statuses.get(status, 0) if status else sum(statuses.values())
    # Rows leave a status while someone looks at them.
    page = min(page, max(1, -(-total // ROWS_PER_PAGE)))
    rows = list_rows(tenant, job, status, offset=(page - 1) * ROWS_PER_PAGE, limit=ROWS_PER_PAGE)
    delay = reason_for_delay(tenant) if Status.ON_ITS_WAY in statuses else None
    return ReceiptPanel(statuses, receipt.not_for_sale, delay, status, rows, total, page)
