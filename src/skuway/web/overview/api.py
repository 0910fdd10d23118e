"""The overview in the JSON API."""

from fastapi import APIRouter, Response

from skuway.maintenance.doctor import Check, check_tenant
from skuway.web.caller import Viewer
from skuway.web.overview.summary import Overview, overview_of
from skuway.web.replies import documented, json_reply

router = APIRouter(tags=["Overview"])


@router.get("/overview", responses=documented(Overview))
def show_overview(caller: Viewer) -> Response:
    """What waits, what runs and what needs a person. Days are in UTC."""
    return json_reply(overview_of(caller.tenant))


@router.get("/connections", responses=documented(list[Check]))
def check_connections(caller: Viewer) -> Response:
    """Tries each connection now, as `skuway doctor` does."""
    return json_reply(check_tenant(caller.tenant))
