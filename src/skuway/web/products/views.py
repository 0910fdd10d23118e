"""The grid's saved views."""

from typing import Annotated

from fastapi import APIRouter, Path, Response
from msgspec import Struct
from pydantic import Field, StringConstraints

from skuway.hub.editing import views
from skuway.web.caller import Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import LARGEST_NUMBER, Body
from skuway.web.replies import documented, json_reply
from skuway.web.translation import N_

PRINTABLE = r"^[^\x00-\x1f]*$"

router = APIRouter()


class Views(Struct):
    views: list[views.View]


class NewView(Body):
    name: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=PRINTABLE),
    ]
    query: str = Field(max_length=8000, pattern=PRINTABLE, examples=["filter=status=2&sort=name"])


@router.get("/views", responses=documented(Views))
def list_views(caller: Viewer) -> Response:
    """List the saved views. Each holds the query string of the grid's address."""
    return json_reply(Views(views.list_views(caller.tenant)))


@router.post("/views", responses=documented(views.View))
def save_view(caller: Editor, body: NewView) -> Response:
    """Save a view for the whole tenant. It replaces one of the same name."""
    return json_reply(views.save_view(caller.tenant, body.name, body.query))


@router.delete("/views/{view_id}", status_code=204)
def delete_view(caller: Editor, view_id: Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]) -> None:
    """Delete a saved view."""
    if not views.delete_view(caller.tenant, view_id):
        raise ApiError(404, "unknown_view", N_("This view is no longer there."))
