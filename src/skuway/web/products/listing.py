"""Listing and counting products."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from msgspec import Struct
from pydantic import BaseModel

from skuway.hub.catalog.search.finder import Finder, Selection
from skuway.product import limits
from skuway.product.change import ADMIN
from skuway.web.caller import Viewer
from skuway.web.parameters import PageSize
from skuway.web.products.bodies import Name
from skuway.web.products.layout import EditorSetup, layout_for
from skuway.web.products.rows import ProductRow, product_row, shown_fields
from skuway.web.replies import documented, json_reply

router = APIRouter()


class ProductPage(Struct):
    products: list[ProductRow]
    next: str | None
    """Pass it as `after` for the following page. Null on the last one."""


class Count(BaseModel):
    count: int


async def selection_in_query(
    search: Annotated[
        str,
        Query(max_length=limits.SEARCH_CHARACTERS, description="Words, each in the SKU or a name."),
    ] = "",
    filters: Annotated[
        list[Name] | None,
        Query(
            alias="filter",
            max_length=limits.SEARCH_FILTERS,
            description="Such as `price>=100`. Repeatable.",
        ),
    ] = None,
    skus: Annotated[list[Name] | None, Query(alias="sku", max_length=limits.PAGE_ROWS)] = None,
    store: Annotated[Name, Query(description="A store view's code.")] = ADMIN,
) -> Selection:
    return Selection(search, filters or (), store, skus)


Selected = Annotated[Selection, Depends(selection_in_query)]


@router.get("/products", responses=documented(ProductPage))
def list_products(
    request: Request,
    caller: Viewer,
    selection: Selected,
    sort: Annotated[str, Query(description="A field's code; `-price` sorts downwards.")] = "sku",
    columns: Annotated[
        str, Query(description="What to put in `values`, such as `name,name@fr,qty`.")
    ] = "name,price,status",
    after: Annotated[str | None, Query(description="The previous page's `next`.")] = None,
    limit: PageSize = 100,
) -> Response:
    """List a page of products."""
    finder = Finder(caller.tenant, selection)
    page = finder.page(sort, after, limit)
    fields = shown_fields(finder, columns.split(","))
    rows = [product_row(request, caller.tenant, finder, found, fields) for found in page.found]
    return json_reply(ProductPage(rows, page.next))


@router.get("/product-count")
def count_products(caller: Viewer, selection: Selected) -> Count:
    """Count the products that a search and filters match."""
    return Count(count=Finder(caller.tenant, selection).count())


@router.get("/product-fields", responses=documented(EditorSetup))
def list_fields(request: Request, caller: Viewer) -> Response:
    """List the fields with their options, the attribute sets and the store views."""
    return json_reply(layout_for(request, caller))
