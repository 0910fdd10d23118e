"""Deciding on values that wait for a person: held prices, and suggestions."""

from typing import Annotated

from fastapi import Request, Response
from pydantic import Field

from skuway.hub.editing.decisions import Chosen, decide
from skuway.runtime.jobs.records import LARGEST_ID
from skuway.web.caller import Caller
from skuway.web.errors import ApiError
from skuway.web.parameters import Body
from skuway.web.replies import json_reply
from skuway.web.translation import N_, translated

_MOST_NAMED = 10_000

_Id = Annotated[int, Field(ge=0, le=LARGEST_ID)]
_Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]


class ValueChoice(Body):
    """Which of the waiting values to decide on. Each part narrows it."""

    ids: list[_Id] | None = Field(None, min_length=1, max_length=_MOST_NAMED)
    skus: list[_Name] | None = Field(None, min_length=1, max_length=_MOST_NAMED)
    source: _Name | None = None
    job_id: _Id | None = Field(None, description="The job of the file that they came with.")
    up_to: _Id | None = Field(None, description="The last id that was seen. Later ones stay.")
    all: bool = Field(False, description="Needed when nothing narrows it.")


def decide_chosen(
    request: Request, caller: Caller, choice: ValueChoice, *, is_held: bool, write: bool
) -> Response:
    """Write or drop the chosen values, and reply with a `Decided`."""
    if not (choice.ids or choice.skus or choice.source or choice.job_id or choice.all):
        message = N_("Give ids, skus, source or job_id, or set all to true.")
        raise ApiError(422, "nothing_chosen", message)

    chosen = Chosen(is_held, **choice.model_dump(exclude={"all"}))
    decided = decide(caller.tenant, chosen, caller.name, write=write)
    decided.problems = translated(request, decided.problems)
    return json_reply(decided)
