"""A supplier's reference may be the SKU of an unrelated product. Its name gives that away."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from sqlalchemy import select

from skuway.hub.catalog.rows import BATCH, get_products
from skuway.hub.catalog.tables import source_products
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.intake.matching import NO_PRODUCT
from skuway.hub.intake.suppliers.rules import Only
from skuway.hub.intake.suppliers.store import Supplier
from skuway.product.batches import change_bytes, sized_batches
from skuway.product.change import ProductChange, sku_key
from skuway.product.fields import value_field
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.structure import name_key
from skuway.product.values import shown
from skuway.runtime.storage.installation import Tenant

RENAMING = "guard_renaming"

_REMEDY = Message(
    "Approve the job if it is the same product. If not, reject it, and give the supplier a SKU"
    " prefix or match by another attribute."
)


def is_first_delivery(tenant: Tenant, supplier: str, arrived_at: datetime) -> bool:
    """What this very delivery has written, before its job was interrupted, does not count."""
    theirs = select(source_products.c.sku_key).filter_by(tenant=tenant.name, source=supplier)
    others = theirs.where(source_products.c.arrived_at != arrived_at).limit(1)
    with tenant.database.read() as connection:
        return connection.scalar(others) is None


def new_name(product: ProductChange, change: ProductChange) -> tuple[str, str, str] | None:
    """Return the field, the old name and the new one. A first translation renames nothing."""
    for store, values in change.values.items():
        field = value_field("name", store)
        old, new = (
            str(product.values.get(store, {}).get("name") or ""),
            str(values.get("name") or ""),
        )
        if old and new and name_key(old) != name_key(new) and field not in change.new_only:
            return field, old, new
    return None


def renamings(
    view: ShopView, supplier: Supplier, arrived_at: datetime, changes: Iterable[ProductChange]
) -> Iterator[Problem]:
    """Yield a warning for each product of another origin that a first delivery would rename."""
    tenant, layout = view.catalog.tenant, supplier.layout
    gives_names = layout.preset or any(
        target.partition("@")[0] == "name"
        for target in (*layout.formulas, *(column.field or "" for column in layout.columns))
    )
    if supplier.rules.only is Only.CREATE or not gives_names:
        return
    if not is_first_delivery(tenant, supplier.name, arrived_at):
        return

    found = (one for one in changes if not any(p.code in NO_PRODUCT for p in one.problems))
    for some in sized_batches(found, BATCH, change_bytes):
        view.refresh(skus := [change.sku for change in some])
        products = get_products(tenant, skus)
        for change in some:
            product = products.get(sku_key(change.sku))
            if product and product.present and (names := new_name(product.document, change)):
                field, old, new = names
                cause = Message("%(old)s would be renamed %(new)s.", old=shown(old), new=shown(new))
                yield Problem(RENAMING, cause, _REMEDY, field, change.sku, change.origin, True)
