"""Whether a file would take too much of its source's range off sale."""

from collections.abc import Iterable

from sqlalchemy import func, select

from skuway.hub.catalog.records import Saved
from skuway.hub.catalog.rows import batches
from skuway.hub.catalog.tables import products, source_products
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.pending import DISABLED
from skuway.runtime.settings.guards import Guard
from skuway.runtime.storage.installation import Tenant

OFF_SALE = "guard_off_sale"

_ENABLED = products.c.is_enabled & ~products.c.deleted
_SAYS_NO = ("0", "no", "false")


def may_take_off_sale(change: ProductChange) -> bool:
    """A quick test on a change in the supplier's own words, which errs towards yes."""
    change = change.edits or change
    statuses = [values["status"] for values in change.values.values() if "status" in values]
    sources = change.sources.put if change.sources else []
    return (
        change.action is Action.DELETE
        or any(status != 1 for status in statuses)
        or str(change.stock.get("is_in_stock")).lower() in _SAYS_NO
        or not _is_positive(change.stock.get("qty", 1))
        or any(one.in_stock is False or not _is_positive(one.quantity or 0) for one in sources)
        or bool(change.sources and (change.sources.remove or change.sources.exact))
    )


def takes_off_sale(saved: Saved) -> str | None:
    """Return the field by which a change that a dry run has made takes its product off sale."""
    if saved.result is Result.DELETED:
        return "status"
    if saved.result is not Result.UPDATED or saved.product is None:
        return None

    after, product = saved.after, saved.product.document
    for field, value in after.items():
        if field.partition("@")[0] == "status" and value == DISABLED:
            return field
    if after.get("stock.is_in_stock") == 0:
        return "stock.is_in_stock"

    takes_backorders = product.stock.get("backorders") and not product.stock.get(
        "use_config_backorders"
    )
    if "stock.qty" in after and not _is_positive(after["stock.qty"]) and not takes_backorders:
        return "stock.qty"
    if (sources := after.get("product.sources")) is not None:
        selling = (one for one in sources.put if one.in_stock is not False)
        return None if any(_is_positive(one.quantity) for one in selling) else "product.sources"
    return None


def can_trip(tenant: Tenant, guard: Guard, count: int) -> bool:
    """Tell whether a file of so many products, and the catalog, are large enough."""
    if 100 * count <= guard.max_off_sale_percent * guard.off_sale_minimum:
        return False
    some = select(products.c.id).filter_by(tenant=tenant.name).where(_ENABLED)
    with tenant.database.read() as connection:
        return bool(connection.scalar(some.offset(guard.off_sale_minimum - 1).limit(1)))


def reason_to_hold(
    tenant: Tenant, source: str, guard: Guard, results: Iterable[Saved]
) -> str | None:
    """Measure against the source's own products, and for a first delivery against all."""
    fields = {sku_key(saved.sku): field for saved in results if (field := takes_off_sale(saved))}
    if not fields:
        return None

    is_own = select(source_products).filter_by(tenant=tenant.name, source=source)
    is_own = is_own.where(source_products.c.sku_key == products.c.sku_key)
    columns = (is_own.exists().label("is_own"), products.c.is_in_stock)
    enabled = select(*columns).select_from(products).filter_by(tenant=tenant.name).where(_ENABLED)

    with tenant.database.read() as connection:
        kinds = enabled.subquery()
        totals = connection.execute(select(kinds, func.count()).group_by(*kinds.c)).all()
        taken = [
            (own, in_stock)
            for keys in batches(fields)
            for own, in_stock, key in connection.execute(
                enabled.add_columns(products.c.sku_key).where(products.c.sku_key.in_(keys))
            )
            if in_stock or fields[key].startswith("status")
        ]

    # A catalog that keeps no stock has its enabled products on sale.
    for only_own, only_in_stock in ((True, True), (True, False), (False, True), (False, False)):
        on_sale = sum(
            n for own, stocked, n in totals if own >= only_own and stocked >= only_in_stock
        )
        count = sum(own >= only_own and stocked >= only_in_stock for own, stocked in taken)
        if on_sale >= guard.off_sale_minimum and 100 * count > guard.max_off_sale_percent * on_sale:
            return Message(
                "It takes more than %(max_off_sale_percent)s%% of the products off sale (products:"
                " %(count)s of %(on_sale)s).",
                max_off_sale_percent=f"{guard.max_off_sale_percent:g}",
                count=count,
                on_sale=on_sale,
            )
    return None


def _is_positive(quantity: object) -> bool:
    try:
        return float(str(quantity)) > 0
    except ValueError:
        return False
