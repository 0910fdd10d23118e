"""Exports in the JSON API."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Annotated

from fastapi import APIRouter, Query, Response

from skuway.formats.export import ExportFormat
from skuway.hub.export.files import Side, export_hub, export_shop
from skuway.web.caller import Viewer
from skuway.web.export.selection import Chosen, Columns
from skuway.web.replies import DOWNLOAD, download

router = APIRouter(tags=["Export"])

CHUNK_BYTES = 256 * 1024


@router.get("/export", responses=DOWNLOAD, response_class=Response)
def export_products(
    caller: Viewer,
    selection: Chosen,
    columns: Columns,
    side: Annotated[Side, Query(alias="from")] = Side.HUB,
    kind: Annotated[ExportFormat, Query(alias="format")] = ExportFormat.CSV,
) -> Response:
    """The file is made whole before its first byte is sent, so a failure is never half a file."""
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{side}-products.{kind}")
        if side is Side.SHOP:
            export_shop(caller.tenant.shop, selection, kind, path, columns=columns)
        else:
            export_hub(caller.tenant, selection, kind, path, columns=columns)
        return download(path.name, _chunks(path.open("rb")))


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
