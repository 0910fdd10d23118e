"""The page on which products are chosen and downloaded."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response

from skuway.hub.catalog.search.finder import Finder
from skuway.hub.catalog.structure import current_structure
from skuway.hub.export.files import Side
from skuway.hub.export.shop_filter import ShopFilter
from skuway.product.problem import Refused
from skuway.web.caller import Viewer
from skuway.web.export.selection import Chosen
from skuway.web.rendering import render

router = APIRouter()


@router.get("/export")
def export_page(
    request: Request,
    caller: Viewer,
    selection: Chosen,
    side: Annotated[Side, Query(alias="from")] = Side.HUB,
) -> Response:
    structure = current_structure(caller.tenant)
    count, problem = None, None
    try:
        if side is Side.SHOP:
            # Counting the shop's matches would take as long as exporting them.
            ShopFilter(structure, selection)
        else:
            count = Finder(caller.tenant, selection).count()
    except Refused as refused:
        problem = refused.problem

    query = {
        "from": side,
        "search": selection.search,
        "filter": selection.filters,
        "store": selection.store,
        "sku": selection.skus or (),
    }
    return render(
        request,
        "export/export.html",
        side=side,
        selection=selection,
        stores=structure.stores,
        count=count,
        problem=problem,
        address=f"/api/export?{urlencode(query, doseq=True)}",
    )
