"""The API reference, and the scripts' translations."""

import json
import zlib
from functools import cache

from babel.messages.catalog import Catalog
from fastapi import APIRouter, Request, Response

from skuway.web.catalogs import catalogs
from skuway.web.rendering import render
from skuway.web.translation import language_of

router = APIRouter()


@router.get("/docs")
def api_reference(request: Request) -> Response:
    return render(request, "frame/docs.html")


@router.get("/translations.js")
def translations(request: Request) -> Response:
    script = translations_module(language_of(request))
    headers = {"ETag": f'"{zlib.crc32(script)}"', "Vary": "Accept-Language, Cookie"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(script, media_type="text/javascript", headers=headers)


@cache
def translations_module(language: str) -> bytes:
    texts = {feature: texts_of(catalog) for feature, catalog in catalogs(language).items()}
    return f"export default {json.dumps(texts, ensure_ascii=False)};".encode()


def texts_of(catalog: Catalog) -> dict[str, object]:
    """A message with a plural stands under its singular."""
    return {
        message.id if isinstance(message.id, str) else message.id[0]: message.string
        for message in catalog
        if message.id
    }
