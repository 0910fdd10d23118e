"""Replies made of our own records and files."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

import msgspec
from fastapi.responses import Response, StreamingResponse

from skuway.product.encoding import to_json

RECORD_SCHEMAS: dict[str, Any] = {}
"""What `documented` has met, for OpenAPI's components."""


def json_reply(record: object, status: int = 200) -> Response:
    return Response(to_json(record), status, media_type="application/json")


def documented(kind: object, status: int = 200) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, for a reply that is a msgspec record and so unknown to FastAPI."""
    (schema,), components = msgspec.json.schema_components(
        [kind], ref_template="#/components/schemas/{name}"
    )
    RECORD_SCHEMAS.update(components)
    return {status: {"content": {"application/json": {"schema": schema}}}}


DOWNLOAD: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}
"""A route's `responses`, for a file."""


def download(name: str, chunks: Iterable[bytes]) -> Response:
    """A browser saves it, whatever it holds, and never shows it as a page of ours."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return StreamingResponse(chunks, media_type="application/octet-stream", headers=headers)
