"""The grid and the product page. Their scripts fill them from the API."""

import msgspec
from fastapi import APIRouter, Request, Response

from skuway.product.message import english
from skuway.web.caller import Viewer
from skuway.web.products.layout import layout_for
from skuway.web.products.product import known_product
from skuway.web.rendering import render

router = APIRouter()


@router.get("/products")
def grid_page(request: Request, caller: Viewer) -> Response:
    layout = msgspec.to_builtins(layout_for(request, caller), enc_hook=english)
    return render(request, "products/grid.html", layout=layout)


@router.get("/products/{sku:path}")
def product_page(request: Request, caller: Viewer, sku: str) -> Response:
    product = known_product(caller, sku, or_deleted=True)
    layout = msgspec.to_builtins(layout_for(request, caller), enc_hook=english)
    return render(request, "products/product.html", layout=layout, product=product)
