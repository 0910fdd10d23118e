"""Replies made of our own records and files."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

import msgspec
from fastapi.responses import Response, StreamingResponse
from pydantic import BaseModel

from skuway.product.encoding import to_json

SCHEMAS = "#/components/schemas/"

_documented: list[object] = []


class Queued(BaseModel):
    job_id: int


def json_reply(record: object, status: int = 200) -> Response:
    return Response(to_json(record), status, media_type="application/json")


def documented(kind: object, status: int = 200) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, for a reply that is a msgspec record and so unknown to FastAPI."""
    return {status: {"content": json_content(kind)}}


def json_content(kind: object) -> dict[str, Any]:
    """OpenAPI's `content`, for a reply or a body that is a msgspec record."""
    if kind not in _documented:
        _documented.append(kind)
    return {"application/json": {"schema": {"$ref": f"{SCHEMAS}shape.{_documented.index(kind)}"}}}


def record_schemas() -> dict[str, Any]:
    """OpenAPI's components for all that is `documented`.

    They are made together, so that two records of one name are told apart, and under a prefix
    that no name of FastAPI's has.
    """
    shapes, records = msgspec.json.schema_components(
        _documented, ref_template=f"{SCHEMAS}record.{{name}}"
    )
    return {
        **{f"shape.{index}": shape for index, shape in enumerate(shapes)},
        **{f"record.{name}": record for name, record in records.items()},
    }


DOWNLOAD: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}
"""A route's `responses`, for a file."""


def download(name: str, chunks: Iterable[bytes]) -> Response:
    """A browser saves it, whatever it holds, and never shows it as a page of ours."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return StreamingResponse(chunks, media_type="application/octet-stream", headers=headers)
