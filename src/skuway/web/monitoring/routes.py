"""Readiness and metrics."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from skuway.runtime.jobs.failures import is_transient
from skuway.runtime.jobs.presence import living_workers
from skuway.web.caller import TheInstallation, Viewer
from skuway.web.monitoring.metrics import TenantMetrics

router = APIRouter(tags=["Operations"])


class Readiness(BaseModel):
    status: Literal["ready", "no_database"]


@router.get("/readyz", responses={503: {"model": Readiness}})
def readiness(installation: TheInstallation, response: Response) -> Readiness:
    """Answers, without a login, whether this process can reach Skuway's own database."""
    try:
        living_workers(installation)
    except Exception as error:
        if not is_transient(error):
            raise
        response.status_code = 503
        return Readiness(status="no_database")
    return Readiness(status="ready")


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(caller: Viewer) -> Response:
    """The caller's tenant, in Prometheus's text format. Every process gives the same answer."""
    return Response(generate_latest(TenantMetrics(caller.tenant)), media_type=CONTENT_TYPE_LATEST)
