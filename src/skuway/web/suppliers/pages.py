"""The list of suppliers, the page on which one is set up, and a product's offers."""

from typing import Any

from fastapi import APIRouter, Request, Response

from skuway.formats.supplier.layout import identifying_attributes, offered_fields
from skuway.hub.catalog.structure import current_structure
from skuway.hub.intake.feeds.jobs import last_deliveries
from skuway.hub.intake.feeds.store import view_feed
from skuway.hub.intake.set_up import sample_of
from skuway.hub.intake.suppliers.product_range import list_offers, range_size
from skuway.hub.intake.suppliers.removal import what_waits
from skuway.hub.intake.suppliers.rules import ruled_fields
from skuway.hub.intake.suppliers.store import Supplier, get_supplier, list_suppliers
from skuway.product.change import ADMIN
from skuway.product.encoding import to_json
from skuway.runtime.jobs.records import list_jobs
from skuway.runtime.jobs.tables import State
from skuway.runtime.storage.installation import Tenant
from skuway.web.caller import Editor, Viewer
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
    "currency": N_("Currency of the prices"),
    "related_skus": N_("Related products"),
    "crosssell_skus": N_("Cross-sells"),
    "upsell_skus": N_("Up-sells"),
    "parent_sku": N_("Configurable product's SKU"),
    "parent_name": N_("Configurable product's name"),
}


@router.get("/suppliers")
def suppliers_page(request: Request, caller: Viewer) -> Response:
    tenant = caller.tenant
    listed = [
        (
            one,
            view_feed(tenant, one.name),
            range_size(tenant, one.name),
            next(iter(last_deliveries(tenant, one.name, 1)), None),
        )
        for one in list_suppliers(tenant)
    ]
    return render(request, "suppliers/list.html", suppliers=listed)


# No supplier's name starts with an underscore.
@router.get("/suppliers/_new")
def new_supplier_page(request: Request, caller: Editor) -> Response:
    return _set_up_page(request, caller.tenant, Supplier(""), feed=None)


@router.get("/suppliers/{name}")
def supplier_page(request: Request, caller: Viewer, name: str) -> Response:
    tenant = caller.tenant
    supplier = get_supplier(tenant, name)
    supplier.sample = sample_of(tenant, supplier)
    under_way = (State.QUEUED, State.RUNNING)
    return _set_up_page(
        request,
        tenant,
        supplier,
        feed=view_feed(tenant, name),
        waiting=what_waits(tenant, supplier),
        size=range_size(tenant, name),
        deliveries=last_deliveries(tenant, name, 5),
        is_fetching=bool(list_jobs(tenant, states=under_way, lane=f"fetch-{name}", limit=1)),
    )


@router.get("/product-offers/{sku:path}")
def offers_panel(request: Request, caller: Viewer, sku: str) -> Response:
    return render(request, "suppliers/offers.html", offers=list_offers(caller.tenant, sku))


def _set_up_page(request: Request, tenant: Tenant, supplier: Supplier, **context: Any) -> Response:
    structure, layout = current_structure(tenant), supplier.layout
    offered = offered_fields(structure)
    return render(
        request,
        "suppliers/supplier.html",
        supplier=supplier,
        saved=to_json(supplier).decode(),
        own_labels=OWN_LABELS,
        attributes=[field for field in offered if field not in OWN_LABELS],
        ruled=ruled_fields(structure),
        identifying=[one for one in offered if one in identifying_attributes(structure)],
        stores=[store for store in structure.stores if store.code != ADMIN],
        sources=structure.sources,
        choices={
            "attribute_set_code": [one.name for one in structure.attribute_sets],
            "product_websites": [one.code for one in structure.websites if one.code != ADMIN],
        },
        axes=[
            one
            for one in structure.attributes.values()
            if one.code in layout.vary_by
            or (one.input == "select" and one.user_defined and one.scope == "global")
        ],
        **context,
    )
