"""Stale caches in the JSON API."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from skuway.runtime.jobs.records import LARGEST_ID, get_job
from skuway.runtime.storage.stale_caches import StaleCaches, find_stale, mark_cleaned
from skuway.web.caller import Editor, Viewer
from skuway.web.replies import documented, json_reply

router = APIRouter(prefix="/caches", tags=["Overview"])


class Cleaned(BaseModel):
    model_config = ConfigDict(extra="forbid")

    up_to: Annotated[int, Field(ge=0, le=LARGEST_ID)]
    job_id: int | None = None


@router.get("", responses=documented(StaleCaches | None))
def show_stale_caches(caller: Viewer) -> Response:
    """The `bin/magento` command that someone must run before shoppers see a change, or null."""
    return json_reply(find_stale(caller.tenant))


@router.post("/done", responses=documented(StaleCaches | None))
def mark_done(caller: Editor, body: Cleaned) -> Response:
    """Records that the command was run, for all jobs or for one. Returns what is left."""
    job_id = None if body.job_id is None else get_job(caller.tenant, body.job_id).id
    mark_cleaned(caller.tenant, body.up_to, job_id)
    return json_reply(find_stale(caller.tenant))
