"""The page on which products are chosen and downloaded."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response

from skuway.hub.catalog.rows import plain
from skuway.hub.catalog.search.fields import fields_of
from skuway.hub.catalog.search.finder import Finder
from skuway.hub.catalog.structure import current_structure
from skuway.hub.export.columns import can_be_chosen, exported_fields
from skuway.hub.export.files import Side
from skuway.hub.export.shop_filter import ShopFilter
from skuway.product.change import ADMIN
from skuway.product.problem import Refused
from skuway.product.structure import Scope, Structure
from skuway.web.caller import Viewer
from skuway.web.export.selection import Chosen, Columns
from skuway.web.rendering import render
from skuway.web.translation import language_of, translate_sentence

router = APIRouter()


@router.get("/export")
def export_page(
    request: Request,
    caller: Viewer,
    selection: Chosen,
    columns: Columns,
    side: Annotated[Side, Query(alias="from")] = Side.HUB,
) -> Response:
    structure = current_structure(caller.tenant)
    count, problem = None, None
    try:
        exported_fields(structure, columns, selection.store)
        if side is Side.SHOP:
            # Counting the shop's matches would take as long as exporting them.
            ShopFilter(structure, selection)
        else:
            count = Finder(caller.tenant, selection).count()
    except Refused as refused:
        problem = refused.problem

    query = {
        "from": side,
        "search": selection.search,
        "filter": selection.filters,
        "store": selection.store,
        "sku": selection.skus or (),
        "except": selection.except_skus,
        "columns": columns,
    }
    return render(
        request,
        "export/export.html",
        side=side,
        selection=selection,
        stores=structure.stores,
        columns=columns,
        offered=_offered_columns(request, structure, columns),
        count=count,
        problem=problem,
        address=f"/api/export?{urlencode(query, doseq=True)}",
    )


def _offered_columns(
    request: Request, structure: Structure, chosen: list[str]
) -> list[tuple[str, str]]:
    """Return each column's code and label: the chosen ones first, then by label."""
    language, labels = language_of(request), {}
    views = [store for store in structure.stores if store.code != ADMIN]
    for field in filter(can_be_chosen, fields_of(structure).values()):
        label = labels[field.code] = translate_sentence(field.label, language)
        for store in views if field.scope is not Scope.GLOBAL else ():
            labels[f"{field.code}@{store.code}"] = f"{label} ({store.name})"
    return sorted(labels.items(), key=lambda one: (one[0] not in chosen, plain(one[1])))
