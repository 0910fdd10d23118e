"""The list of suppliers, and the page on which one's columns are mapped."""

from fastapi import APIRouter, Request, Response

from skuway.formats.supplier.layout import offered_fields
from skuway.hub.catalog.structure import current_structure
from skuway.hub.intake.suppliers.removal import what_waits
from skuway.hub.intake.suppliers.store import get_supplier, list_suppliers
from skuway.product.change import ADMIN
from skuway.web.caller import Viewer
from skuway.web.rendering import render
from skuway.web.translation import N_

router = APIRouter()

OWN_LABELS = {
    "sku": N_("SKU"),
    "attribute_set_code": N_("Attribute set"),
    "product_type": N_("Product type"),
    "categories": N_("Categories"),
    "product_websites": N_("Websites"),
    "additional_images": N_("Images"),
    "qty": N_("Quantity in stock"),
    "is_in_stock": N_("In stock"),
    "related_skus": N_("Related products"),
    "crosssell_skus": N_("Cross-sells"),
    "upsell_skus": N_("Up-sells"),
    "parent_sku": N_("Configurable product's SKU"),
    "parent_name": N_("Configurable product's name"),
}


@router.get("/suppliers")
def suppliers_page(request: Request, caller: Viewer) -> Response:
    return render(request, "suppliers/list.html", suppliers=list_suppliers(caller.tenant))


@router.get("/suppliers/{name}")
def supplier_page(request: Request, caller: Viewer, name: str) -> Response:
    supplier = get_supplier(caller.tenant, name)
    structure = current_structure(caller.tenant)
    layout = supplier.layout

    # The command line can map fields that are not offered here. Saving must not lose them.
    in_use = [*filter(None, (column.field for column in layout.columns)), *layout.fixed]
    labels = {field: field for field in in_use} | offered_fields(structure)
    return render(
        request,
        "suppliers/supplier.html",
        supplier=supplier,
        waiting=what_waits(caller.tenant, supplier),
        own_labels=OWN_LABELS,
        labels={field: label for field, label in labels.items() if field not in OWN_LABELS},
        stores=[store for store in structure.stores if store.code != ADMIN],
        axes=[
            one
            for one in structure.attributes.values()
            if one.code in supplier.layout.vary_by
            or (one.input == "select" and one.user_defined and one.scope == "global")
        ],
    )
