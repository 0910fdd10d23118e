"""Bulk requests, pipelines and uploads as JSON."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from msgspec import Struct
from pydantic import Field

from skuway.importer.bulk.items import Item, Status, count_items, list_items
from skuway.importer.bulk.records import BulkRequest, get_request, list_requests
from skuway.importer.pipeline_control import Command, control_pipeline
from skuway.importer.pipelines.definitions import CATALOG, destination_of
from skuway.importer.pipelines.file_import import start_pipeline
from skuway.importer.pipelines.records import Pipeline, get_pipeline, list_pipelines
from skuway.importer.pipelines.uploads import (
    Upload,
    add_upload,
    discard_upload,
    get_upload,
    list_uploads,
)
from skuway.product.change import Action
from skuway.web.bulk.parameters import Id
from skuway.web.caller import Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import Body, Offset, PageSize
from skuway.web.replies import DOWNLOAD, documented, download, json_reply
from skuway.web.translation import N_

router = APIRouter(tags=["Bulk requests and pipelines"])


class CountedRequest(Struct):
    request: BulkRequest
    counts: dict[str, int]
    """Its items by status: complete, retriable, failed, open, rejected."""


class NewPipeline(Body):
    name: str = CATALOG
    uploads: list[int] | None = Field(
        None, description="The ids of those expected to wait. If others do, nothing is started."
    )


@router.get("/bulk-requests", responses=documented(list[BulkRequest]))
def bulk_requests(caller: Viewer, offset: Offset = 0, limit: PageSize = 50) -> Response:
    """Newest first."""
    return json_reply(list_requests(caller.tenant, offset=offset, limit=limit))


@router.get("/bulk-requests/{uuid}", responses=documented(CountedRequest))
def bulk_request(caller: Viewer, uuid: str) -> Response:
    """A large request's two CSV files are the uploads of its pipeline."""
    request = get_request(caller.tenant, uuid)
    counts = count_items(caller.tenant, request.job_id)
    by_name = {status.name.lower(): counts[status] for status in Status}
    return json_reply(CountedRequest(request, by_name))


@router.get("/bulk-requests/{uuid}/items", responses=documented(list[Item]))
def bulk_request_items(
    caller: Viewer,
    uuid: str,
    status: Annotated[Status | None, Query()] = None,
    offset: Offset = 0,
    limit: PageSize = 50,
) -> Response:
    request_id = get_request(caller.tenant, uuid).job_id
    return json_reply(list_items(caller.tenant, request_id, status, offset=offset, limit=limit))


@router.get("/pipelines", responses=documented(list[Pipeline]))
def pipelines(caller: Viewer, offset: Offset = 0, limit: PageSize = 50) -> Response:
    """Newest first."""
    return json_reply(list_pipelines(caller.tenant, offset=offset, limit=limit))


@router.post("/pipelines", status_code=202, responses=documented(Pipeline, 202))
def start(caller: Editor, pipeline: NewPipeline) -> Response:
    """Start a pipeline with the uploads that wait for it."""
    tenant = caller.tenant
    # Only the start itself tells which uploads it takes. A refusal rolls it back.
    with tenant.database.write():
        started = get_pipeline(tenant, start_pipeline(tenant, pipeline.name, caller.name))
        taken = {upload.id for upload in started.uploads}
        if not taken:
            message = N_("No file waits for this pipeline. Someone may have started it already.")
            raise ApiError(409, "no_uploads", message)
        if pipeline.uploads is not None and taken != set(pipeline.uploads):
            message = N_("The files that wait have changed. Look at them again, then start.")
            raise ApiError(409, "other_uploads", message)
    return json_reply(started, 202)


@router.get("/pipelines/{pipeline_id}", responses=documented(Pipeline))
def pipeline(caller: Viewer, pipeline_id: Id) -> Response:
    return json_reply(get_pipeline(caller.tenant, pipeline_id))


@router.post("/pipelines/{pipeline_id}/{command}", responses=documented(Pipeline))
def steer(caller: Editor, pipeline_id: Id, command: Command) -> Response:
    """Cancel, pause, resume, or retry from the step that failed."""
    return json_reply(control_pipeline(caller.tenant, pipeline_id, command, caller.name))


@router.get("/pipeline-uploads", responses=documented(list[Upload]))
def pipeline_uploads(caller: Viewer, offset: Offset = 0, limit: PageSize = 50) -> Response:
    """Those that wait for a pipeline first, and then the newest."""
    return json_reply(list_uploads(caller.tenant, offset=offset, limit=limit))


@router.post("/pipeline-uploads", status_code=201, responses=documented(list[Upload], 201))
def add_pipeline_uploads(
    caller: Editor,
    files: list[UploadFile],
    pipeline: Annotated[str, Form()] = CATALOG,
    step: Annotated[str, Form(description="Left empty, a file's name tells its step.")] = "",
    mode: Annotated[Action, Form()] = Action.UPSERT,
) -> Response:
    """Store files, which then wait until their pipeline is started."""
    tenant = caller.tenant
    names = [file.filename or "" for file in files]
    destinations = [destination_of(name, pipeline, step) for name in names]
    stored = [tenant.files.put(file.file) for file in files]
    with tenant.database.write():
        added = [
            add_upload(tenant, name, file, destination, actor=caller.name, mode=mode)
            for name, file, destination in zip(names, stored, destinations, strict=True)
        ]
    return json_reply(added, 201)


@router.get("/pipeline-uploads/{upload_id}/file", responses=DOWNLOAD, response_class=Response)
def pipeline_upload_file(caller: Viewer, upload_id: Id) -> Response:
    """The file exactly as the pipeline reads it."""
    upload = get_upload(caller.tenant, upload_id)
    return download(upload.name, caller.tenant.files.chunks(upload.digest))


@router.delete("/pipeline-uploads/{upload_id}", status_code=204)
def discard(caller: Editor, upload_id: Id) -> None:
    """Remove an upload that still waits."""
    discard_upload(caller.tenant, upload_id)
