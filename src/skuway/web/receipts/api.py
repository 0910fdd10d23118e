"""A file's receipt in the JSON API."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from fastapi import APIRouter, Request, Response
from msgspec.structs import asdict, replace

from skuway.hub.intake.refused_rows import write_refused_rows
from skuway.hub.receipts.reading import list_rows, receipt_of
from skuway.hub.receipts.records import Receipt, ReceiptRow, Status
from skuway.importer.bulk.items import Status as ItemStatus
from skuway.importer.bulk.items import item_pages
from skuway.importer.bulk.records import request_of_job
from skuway.runtime.jobs.records import get_job
from skuway.runtime.storage.installation import Tenant
from skuway.web.caller import Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import Offset, PageSize
from skuway.web.replies import DOWNLOAD, documented, download, json_reply
from skuway.web.translation import N_, language_of, translate_sentence, translated

router = APIRouter(prefix="/jobs", tags=["Jobs"])

_CHUNK_BYTES = 64 * 1024


class ReceiptPage(Receipt):
    rows: list[ReceiptRow]


@router.get("/{job_id}/receipt", responses=documented(ReceiptPage))
def show_receipt(
    request: Request,
    caller: Viewer,
    job_id: int,
    status: Status | None = None,
    offset: Offset = 0,
    limit: PageSize = 100,
) -> Response:
    """Where each row of a file stands now, or for a dry run where it would."""
    job = get_job(caller.tenant, job_id)
    receipt = receipt_of(caller.tenant, job)
    if receipt is None:
        raise ApiError(404, "no_receipt", N_("This job has read no rows of a file of products."))

    rows = [
        replace(row, problems=translated(request, row.problems))
        for row in list_rows(caller.tenant, job, status, offset=offset, limit=limit)
    ]
    return json_reply(ReceiptPage(**asdict(receipt), rows=rows))


@router.get("/{job_id}/refused-rows", response_class=Response, responses=DOWNLOAD)
def download_refused_rows(request: Request, caller: Viewer, job_id: int) -> Response:
    """Those of a file, a dry run or a bulk request, in the form in which they came."""
    job = get_job(caller.tenant, job_id)
    if job.kind == "bulk_request":
        return download(f"job-{job.id}-refused.json", _refused_items(caller.tenant, job.id))

    say = partial(translate_sentence, language=language_of(request))
    with TemporaryDirectory(prefix="skuway-") as folder:
        path = write_refused_rows(caller.tenant, job, Path(folder), say)
        # An open file outlives its folder.
        return download(path.name, _chunks(path.open("rb")))


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, _CHUNK_BYTES), b"")


def _refused_items(tenant: Tenant, job_id: int) -> Iterator[bytes]:
    items = (item for page in item_pages(tenant, job_id, ItemStatus.FAILED) for item in page)
    with tenant.files.open(request_of_job(tenant, job_id).body) as body:
        yield b"["
        for index, item in enumerate(items):
            yield (b",\n" if index else b"\n") + item.json_in(body)
        yield b"\n]\n"
