"""The products' routes, gathered from their modules."""

from fastapi import APIRouter

from skuway.web.products import (
    bulk_actions,
    images,
    listing,
    product,
    saving,
    suggestions,
    trace,
    views,
)

router = APIRouter(tags=["Products"])

for part in (listing, saving, bulk_actions, product, suggestions, trace, images, views):
    router.include_router(part.router)
