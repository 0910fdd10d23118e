"""The mappings page."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from skuway.hub.catalog.structure import current_structure, reaches_shop
from skuway.hub.editing import mappings as editing
from skuway.hub.intake.mapping.terms import choices
from skuway.web.caller import Viewer
from skuway.web.rendering import render

router = APIRouter()

UNKNOWN_SHOWN = 25
PAGE_SIZE = 50


@router.get("/mappings")
def mappings_page(
    request: Request, caller: Viewer, page: Annotated[int, Query(ge=1, le=10**6)] = 1
) -> Response:
    tenant = caller.tenant
    unknown, mappings = editing.unknown_values(tenant, UNKNOWN_SHOWN), editing.list_mappings(tenant)
    return render(
        request,
        "mappings/mappings.html",
        unknown=unknown,
        unknown_total=editing.count_waiting(tenant)[1],
        choices={
            f"{kind}-{attribute}": choices(current_structure(tenant), kind, attribute)
            for kind, attribute in {(one.kind, one.attribute) for one in unknown}
        },
        creatable=editing.CREATABLE if reaches_shop(tenant) else (),
        mappings=mappings[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        total=len(mappings),
        page=page,
        page_size=PAGE_SIZE,
    )
