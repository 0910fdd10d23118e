"""Pacemaker's routes for pipelines and CSV uploads."""

import re
from base64 import b64decode
from datetime import datetime, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from msgspec import Struct

from skuway.importer.pipeline_control import Command, allowed_commands, control_pipeline
from skuway.importer.pipelines.conditions import WaitingStep, with_conditions
from skuway.importer.pipelines.definitions import destination_of, pipeline_named
from skuway.importer.pipelines.file_import import start_pipeline
from skuway.importer.pipelines.records import (
    Pipeline,
    get_pipeline,
    list_pipelines,
    pipeline_of_step,
)
from skuway.importer.pipelines.uploads import add_upload
from skuway.product.change import Action
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now
from skuway.web.bulk.parameters import Id
from skuway.web.caller import Integrator
from skuway.web.errors import ApiError
from skuway.web.replies import documented, json_reply
from skuway.web.rest.bodies import Body, documented_body, read_object
from skuway.web.rest.errors import missing_field

router = APIRouter(prefix="/V1/pacemaker", tags=["Pacemaker: pipelines"])

MOST_LISTED = 1000
PERIOD = r"^(\d{1,3}) ?(minute|hour|day|week|month|year)s?$"
HOURS = {"minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 744, "year": 8784}


class CsvSource(Struct):
    pipeline_name: str
    filename: str
    csv_data: str
    """The file in base64. Also spelled `csvData`."""
    pipeline_step: str | None = None
    behavior: Literal["add-update", "append", "replace", "delete"] = "add-update"
    ok_file: bool = False
    """Start the pipeline, with this file and those that wait for it. Also spelled `okFile`."""


class CsvImport(Struct):
    source: CsvSource


class CsvTaken(Struct):
    upload_id: int
    pipeline_id: int | None


@router.get("/pipelines", responses=documented(list[Pipeline]))
def recent_pipelines(
    caller: Integrator,
    period: Annotated[str, Query(alias="timePeriod", pattern=PERIOD)] = "24hours",
    name: Annotated[str, Query(alias="pipelineName")] = "",
) -> Response:
    """The pipelines made in this period, newest first."""
    names = [pipeline_named(name)] if name else []
    found = list_pipelines(caller.tenant, names=names, since=_start_of(period), limit=MOST_LISTED)
    return json_reply(found)


@router.get("/pipeline/{pipeline_id}", responses=documented(Pipeline))
def one_pipeline(caller: Integrator, pipeline_id: Id) -> Response:
    return json_reply(get_pipeline(caller.tenant, pipeline_id))


@router.get("/step/details/{step_id}", responses=documented(WaitingStep))
def step_details(caller: Integrator, step_id: Id) -> Response:
    """A step with its log, and the conditions that it waits for."""
    steps = with_conditions(caller.tenant, pipeline_of_step(caller.tenant, step_id))
    return json_reply(next(step for step in steps if step.id == step_id))


@router.post("/pipeline/init")
def init_pipeline(caller: Integrator, name: Annotated[str, Query(alias="pipelineName")]) -> int:
    """Start a pipeline with the uploads that wait for it, and return its id."""
    return start_pipeline(caller.tenant, name, caller.name)


@router.post("/pipeline/{command}", responses=documented(list[Pipeline]))
def control_pipelines(
    caller: Integrator,
    command: Command,
    ids: Annotated[str, Query(pattern=r"^( ?\d{1,9} ?(,|$))*$")] = "",
    names: str = "",
) -> Response:
    """Cancel, pause, resume or retry. The reply lists those that were in a state for it."""
    chosen = _chosen(caller.tenant, ids, names)
    return json_reply(
        [
            control_pipeline(caller.tenant, pipeline.id, command, caller.name)
            for pipeline in chosen
            if command in allowed_commands(pipeline)
        ]
    )


@router.post(
    "/import/csv", responses=documented(CsvTaken), openapi_extra=documented_body(CsvImport)
)
def import_csv(caller: Integrator, body: Body) -> Response:
    """Store a file for a step of a pipeline, and start the pipeline if `okFile` is true."""
    tenant, source = caller.tenant, read_object(body, CsvImport).source
    destination = destination_of(source.filename, source.pipeline_name, source.pipeline_step)
    mode = Action.UPSERT if source.behavior == "append" else Action(source.behavior)
    try:
        content = b64decode("".join(source.csv_data.split()), validate=True)
    except ValueError:
        raise ApiError(400, "not_base64", "csvData is not base64.") from None

    file = tenant.files.put(content)
    with tenant.database.write():
        upload = add_upload(
            tenant, source.filename, file, destination, actor=caller.name, mode=mode
        )
        started = source.ok_file and start_pipeline(tenant, destination.pipeline, caller.name)
    return json_reply(CsvTaken(upload.id, started or None))


def _chosen(tenant: Tenant, ids: str, names: str) -> list[Pipeline]:
    """Oldest first, which is the order in which they will run."""
    if not (ids or names):
        raise missing_field("ids")

    chosen = [get_pipeline(tenant, int(text)) for text in re.findall(r"\d+", ids)]
    if names:
        known = [pipeline_named(name) for name in names.split(",")]
        chosen += list_pipelines(tenant, names=known, limit=MOST_LISTED)
    return [pipeline for _, pipeline in sorted({one.id: one for one in chosen}.items())]


def _start_of(period: str) -> datetime:
    count, unit = re.findall(PERIOD, period)[0]
    return now() - timedelta(hours=int(count) * HOURS[unit])
