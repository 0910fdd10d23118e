"""The upload page, and the differences on a dry run's page."""

from itertools import groupby

from fastapi import APIRouter, Request, Response

from skuway.hub.intake.dry_run import DIFFERENCES, dry_run, first_differences
from skuway.hub.intake.sources import all_sources
from skuway.runtime.jobs.records import list_jobs
from skuway.web.caller import Editor, Viewer
from skuway.web.rendering import render

router = APIRouter()

RECENT_UPLOADS = 8
SHOWN_DIFFERENCES = 300


@router.get("/upload")
def upload_page(request: Request, caller: Editor) -> Response:
    return render(
        request,
        "upload/upload.html",
        sources=[source.name for source in all_sources(caller.tenant)],
        recent=list_jobs(caller.tenant, kinds=[dry_run.name], limit=RECENT_UPLOADS),
    )


@router.get("/jobs/{job_id}/dry-run")
def differences_fragment(request: Request, caller: Viewer, job_id: int) -> Response:
    rows = first_differences(caller.tenant, job_id, SHOWN_DIFFERENCES)
    return render(
        request,
        "upload/differences.html",
        products=[list(product) for _, product in groupby(rows, key=lambda row: row.sku)],
        is_cut=len(rows) == SHOWN_DIFFERENCES,
        download=f"/api/jobs/{job_id}/files/{DIFFERENCES}",
    )
