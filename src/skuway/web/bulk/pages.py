"""The pages of bulk requests, pipelines and their uploads."""

from collections import defaultdict

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from skuway.importer.bulk.items import Item, Status, count_items, item_origin, list_items
from skuway.importer.bulk.records import count_requests, get_request, list_requests, request_of_job
from skuway.importer.pipeline_control import allowed_commands
from skuway.importer.pipelines.conditions import with_conditions
from skuway.importer.pipelines.records import (
    count_pipelines,
    get_pipeline,
    list_pipelines,
    pipeline_of_job,
)
from skuway.importer.pipelines.tables import uploads
from skuway.importer.pipelines.uploads import find_uploads
from skuway.product.problem import Problem
from skuway.runtime.jobs.control import allowed_actions
from skuway.runtime.jobs.records import get_job, iter_problems, list_files
from skuway.runtime.storage.installation import Tenant
from skuway.web.bulk.parameters import Id
from skuway.web.caller import Viewer
from skuway.web.parameters import PageNumber
from skuway.web.rendering import render

router = APIRouter()

PAGE_SIZE = 25
ITEMS_PAGE_SIZE = 50


@router.get("/bulk-requests")
def bulk_requests_page(request: Request, caller: Viewer, page: PageNumber = 1) -> Response:
    tenant = caller.tenant
    listed = list_requests(tenant, offset=(page - 1) * PAGE_SIZE, limit=PAGE_SIZE)
    return render(
        request,
        "bulk/requests.html",
        bulks=[(bulk, count_items(tenant, bulk.job_id)) for bulk in listed],
        total=count_requests(tenant),
        page=page,
        size=PAGE_SIZE,
    )


@router.get("/bulk-requests/{uuid}")
def bulk_request_page(
    request: Request, caller: Viewer, uuid: str, status: Status | None = None, page: PageNumber = 1
) -> Response:
    tenant, size = caller.tenant, ITEMS_PAGE_SIZE
    bulk = get_request(tenant, uuid)
    counts = count_items(tenant, bulk.job_id)
    pipeline = get_pipeline(tenant, bulk.pipeline_id) if bulk.pipeline_id else None
    job = get_job(tenant, bulk.job_id)
    items = list_items(tenant, bulk.job_id, status, offset=(page - 1) * size, limit=size)
    return render(
        request,
        "bulk/request.html",
        bulk=bulk,
        job=job,
        counts=counts,
        status=status,
        items=items,
        problems=_problems_by_position(tenant, job.id, items),
        pipeline=pipeline,
        commands=allowed_commands(pipeline) if pipeline else allowed_actions(job),
        total=counts[status] if status else bulk.size,
        page=page,
        size=size,
    )


def _problems_by_position(
    tenant: Tenant, job_id: int, items: list[Item]
) -> dict[int, list[Problem]]:
    """An item's message is English, for programs. The job has its problems in any language."""
    positions = {item_origin(item.position): item.position for item in items if item.message}
    found = defaultdict(list)
    for problem in iter_problems(tenant, job_id) if positions else ():
        if problem.origin and problem.origin in positions:
            found[positions[problem.origin]].append(problem)
    return dict(found)


@router.get("/pipelines")
def pipelines_page(request: Request, caller: Viewer, page: PageNumber = 1) -> Response:
    tenant = caller.tenant
    return render(
        request,
        "bulk/pipelines.html",
        pipelines=list_pipelines(tenant, offset=(page - 1) * PAGE_SIZE, limit=PAGE_SIZE),
        waiting=find_uploads(tenant, uploads.c.pipeline_id.is_(None)),
        drop_folder=tenant.settings.pipelines.drop_folder,
        total=count_pipelines(tenant),
        page=page,
        size=PAGE_SIZE,
    )


@router.get("/pipelines/{pipeline_id}")
def pipeline_page(request: Request, caller: Viewer, pipeline_id: Id) -> Response:
    pipeline = get_pipeline(caller.tenant, pipeline_id)
    uploaded = {upload.name for upload in pipeline.uploads}
    return render(
        request,
        "bulk/pipeline.html",
        pipeline=pipeline,
        job=get_job(caller.tenant, pipeline.job_id),
        refused_files=[
            file
            for file in list_files(caller.tenant, pipeline.job_id)
            if file.name not in uploaded and "-refused" in file.name
        ],
        steps=with_conditions(caller.tenant, pipeline),
        commands=allowed_commands(pipeline),
    )


@router.get("/jobs/{job_id}/bulk")
def from_job(caller: Viewer, job_id: Id) -> Response:
    """Leads from a job to its bulk request or its pipeline."""
    pipeline = pipeline_of_job(caller.tenant, job_id)
    if pipeline and not pipeline.bulk_uuid:
        return RedirectResponse(f"/pipelines/{pipeline.id}", 303)
    return RedirectResponse(f"/bulk-requests/{request_of_job(caller.tenant, job_id).uuid}", 303)
