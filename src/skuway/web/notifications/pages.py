"""The page of channels and their latest deliveries."""

from fastapi import APIRouter, Request, Response

from skuway.runtime.jobs.records import list_jobs
from skuway.runtime.notify.messages import deliver, destinations
from skuway.web.caller import Admin
from skuway.web.rendering import render

router = APIRouter()


@router.get("/notifications")
def notifications(request: Request, caller: Admin) -> Response:
    return render(
        request,
        "notifications/notifications.html",
        destinations=destinations(caller.tenant.settings.notify),
        deliveries=list_jobs(caller.tenant, kinds=[deliver.name], limit=20),
    )
