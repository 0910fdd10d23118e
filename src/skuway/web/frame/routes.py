"""The route that load balancers and monitors ask."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

router = APIRouter(tags=["Operations"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/healthz")
async def health() -> Health:
    """Answers, without a login, while the process lives."""
    return Health(status="ok")
