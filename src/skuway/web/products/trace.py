"""A SKU's way from its supplier's file to the shop."""

from fastapi import APIRouter, Request, Response

from skuway.hub.publish.trace import Trace, trace
from skuway.web.caller import Viewer
from skuway.web.products.details import no_such_product
from skuway.web.replies import documented, json_reply
from skuway.web.translation import language_of, translate_sentence

router = APIRouter()


@router.get("/product-trace/{sku:path}", responses=documented(Trace))
def show_trace(request: Request, caller: Viewer, sku: str) -> Response:
    """Tell where a SKU is, and each step that took it there."""
    way = trace(caller.tenant, sku, asks_shop=True)
    if way is None:
        raise no_such_product()

    language = language_of(request)
    way.reason = way.reason and translate_sentence(way.reason, language)
    for step in way.steps:
        step.detail = step.detail and translate_sentence(step.detail, language)
    return json_reply(way)
