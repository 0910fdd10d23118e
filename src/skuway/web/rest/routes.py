"""Every route is served with and without a store code, as in Magento."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path

from skuway.web.rest import admin_token, pipelines, products, status
from skuway.web.rest.errors import REFUSALS


async def store_in_path(
    store: Annotated[str, Path(description="A store view's code, or `all` for default values.")],
) -> None:
    """Describes the parameter. The routes that it matters to read it from the request."""


router = APIRouter(responses=REFUSALS)
for part in (products, status, pipelines, admin_token):
    router.include_router(part.router, prefix="/rest")
    router.include_router(
        part.router, prefix="/rest/{store}", dependencies=[Depends(store_in_path)]
    )
