"""A source's new values for fields that a person has changed: listing and deciding on them."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from skuway.hub.editing.decisions import Chosen, Decided, WaitingValue, list_waiting_values
from skuway.product import limits
from skuway.runtime.jobs.records import LARGEST_ID
from skuway.web.caller import Editor, Viewer
from skuway.web.decisions import ValueChoice, decide_chosen
from skuway.web.parameters import PageSize
from skuway.web.products.bodies import Name
from skuway.web.replies import documented, json_reply

router = APIRouter()


@router.get("/suggestions", responses=documented(list[WaitingValue]))
def list_suggestions(
    caller: Viewer,
    skus: Annotated[list[Name] | None, Query(alias="sku", max_length=limits.PAGE_ROWS)] = None,
    source: Name | None = None,
    after: Annotated[int, Query(ge=0, le=LARGEST_ID, description="The last id seen.")] = 0,
    limit: PageSize = limits.PAGE_ROWS,
) -> Response:
    """List the suggestions, the oldest first."""
    chosen = Chosen(is_held=False, skus=skus, source=source)
    return json_reply(list_waiting_values(caller.tenant, chosen, after=after, limit=limit))


@router.post("/suggestions/accept", responses=documented(Decided))
def accept_suggestions(request: Request, caller: Editor, choice: ValueChoice) -> Response:
    """Write the suggested values. Their fields follow the source again."""
    return decide_chosen(request, caller, choice, is_held=False, write=True)


@router.post("/suggestions/dismiss", responses=documented(Decided))
def dismiss_suggestions(request: Request, caller: Editor, choice: ValueChoice) -> Response:
    """Keep the present values. The source's next new value is suggested again."""
    return decide_chosen(request, caller, choice, is_held=False, write=False)
