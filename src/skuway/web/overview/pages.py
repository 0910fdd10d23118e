"""The overview, and its connections, which load later since an outage makes them slow."""

from fastapi import APIRouter, Request, Response

from skuway.maintenance.doctor import check_tenant
from skuway.web.caller import Viewer
from skuway.web.overview.chart import scale_for
from skuway.web.overview.summary import overview_of
from skuway.web.rendering import render

router = APIRouter()


@router.get("/")
def overview_page(request: Request, caller: Viewer) -> Response:
    overview = overview_of(caller.tenant)
    scale = scale_for(max(day.published + day.refused for day in overview.days))
    return render(request, "overview/overview.html", overview=overview, scale=scale)


@router.get("/connections")
def connections_fragment(request: Request, caller: Viewer) -> Response:
    return render(request, "overview/connections.html", checks=check_tenant(caller.tenant))
