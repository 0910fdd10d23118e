"""What to export, from the same query string as the products grid's."""

from typing import Annotated

from fastapi import Depends, Query
from pydantic import StringConstraints

from skuway.hub.catalog.search.finder import Selection
from skuway.product import limits
from skuway.product.change import ADMIN
from skuway.web.parameters import SearchText

Sku = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]


def selection(
    search: SearchText = "",
    filters: Annotated[
        list[str] | None,
        Query(
            alias="filter", max_length=limits.SEARCH_FILTERS, description="Such as `price>=100`."
        ),
    ] = None,
    store: Annotated[
        str, Query(max_length=64, description="The store view whose values the filters test.")
    ] = ADMIN,
    skus: Annotated[
        list[Sku] | None,
        Query(alias="sku", max_length=limits.NAMED_SKUS, description="Only these. Repeatable."),
    ] = None,
    except_skus: Annotated[
        list[Sku] | None,
        Query(alias="except", max_length=limits.NAMED_SKUS, description="Not these. Repeatable."),
    ] = None,
) -> Selection:
    written = [one for one in filters or () if one.strip()]
    return Selection(search, written, store, skus, except_skus or ())


def columns(
    columns: Annotated[
        list[str] | None,
        Query(
            max_length=limits.COLUMNS,
            description="Only these fields, such as `name,name@fr,qty`. Repeatable.",
        ),
    ] = None,
) -> list[str]:
    return [code for given in columns or () for code in given.split(",") if code.strip()]


Chosen = Annotated[Selection, Depends(selection)]
Columns = Annotated[list[str], Depends(columns)]
