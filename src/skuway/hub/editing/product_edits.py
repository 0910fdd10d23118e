"""What is done to one product on its page: create or copy it, edit its lists, restore it."""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from skuway.hub.catalog.conflicts import Basis
from skuway.hub.catalog.history import changes_since, product_at
from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.rows import existing_keys, get_product, lock_catalog
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import refresh_if_possible
from skuway.hub.follow.renames import SKU_FIELD
from skuway.product.change import ADMIN, Compound, Members, ProductChange, sku_key
from skuway.product.compounds import parts, with_parts
from skuway.product.fields import COUNTS, flatten, reverting, split_field, unflatten, without
from skuway.product.folding import fold, member_key
from skuway.product.message import Message
from skuway.product.pending import DISABLED
from skuway.product.references import referenced_keys, without_references
from skuway.product.values import refusal
from skuway.runtime.storage.installation import Tenant

Member = TypeVar("Member")

_PRICED_BY_CHILDREN = ("configurable", "grouped", "bundle")


def create_product(catalog: Catalog, change: ProductChange, who: str) -> Saved:
    """It is on the main website, and not enabled, unless the change says otherwise."""
    defaults = change.values.setdefault(ADMIN, {})
    lacks_price = defaults.get("price") is None and not change.problems
    if lacks_price and change.type_id not in _PRICED_BY_CHILDREN:
        raise refusal("required", "price", Message("A product of this type needs a price."))

    websites = [one.id for one in catalog.structure.websites if one.is_default]
    change.websites = change.websites or Members(list(websites))
    defaults.setdefault("status", DISABLED)

    refresh_if_possible(catalog, [change.sku])
    with catalog.tenant.database.write() as connection:
        lock_catalog(connection, catalog.tenant)
        taken = get_product(catalog.tenant, change.sku)
        if taken and not taken.deleted:
            raise refusal(
                "sku_taken",
                "sku",
                Message("A product has this SKU already."),
                Message("Choose another."),
            )
        return catalog.save([change], Cause(Kind.EDIT, who))[0]


def copy_of(catalog: Catalog, original: ProductChange, given: ProductChange) -> ProductChange:
    """Return a new product that is like the original in all that `given` does not name.

    It gets none of what only one product can have: the units in stock, the URL key, the values
    of unique attributes, and the variants. Nor does it take the original's status.
    """
    attributes = catalog.structure.attributes
    own = {"url_key", "status", *(code for code, one in attributes.items() if one.unique)}
    fields = {
        name: _without_ids(value)
        for name, value in flatten(original).items()
        if value is not None
        and split_field(name)[0] not in (*own, *COUNTS, "product.variants")
        # A translation of the original's name would hide the copy's.
        and not name.startswith("name@")
    }
    copy = catalog.recreatable(unflatten(given.sku, fields))
    return replace(fold(copy, given), problems=[*copy.problems, *given.problems])


def _without_ids(value: Any) -> Any:
    if isinstance(value, Members):
        return replace(value, put=list(map(_without_ids, value.put)))
    if isinstance(value, Compound):
        return replace(with_parts(value, list(map(_without_ids, parts(value)))), id=None)
    return value


def replacing(held: Members[Member] | None, wanted: Sequence[Member]) -> Members[Member]:
    """Return the change after which the hub holds `wanted`.

    It takes out only members that the hub held: the shop may have others of its own.
    """
    keys = {member_key(member) for member in wanted}
    gone = [member for member in (held.put if held else ()) if member_key(member) not in keys]
    return Members(list(wanted), gone)


def restore_version(
    tenant: Tenant,
    sku: str,
    number: int,
    who: str,
    seen: int | None = None,
    keep: Collection[str] = (),
) -> Saved:
    """Make a new version that is like an earlier one, also of a product deleted since.

    Stock stays as it is, since the shop has sold in between. A field that was changed after
    the version `seen` is a conflict. The fields in `keep` stay as they are.
    """
    catalog = Catalog(tenant)
    refresh_if_possible(catalog, [sku])
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        current, earlier = get_product(tenant, sku), product_at(tenant, sku, number)
        if current is None or number > current.version or earlier is None:
            raise refusal(
                "unknown_version", "version", Message("The product did not exist in this version.")
            )

        earlier = without(earlier, [SKU_FIELD])
        if current.deleted:
            last = current.document
            change = catalog.recreatable(replace(earlier, stock=last.stock, sources=last.sources))
        else:
            change = reverting(current.document.sku, changes_since(tenant, sku, number))
            change.stock, change.sources = {}, None
            change = without(change, [SKU_FIELD, *keep])

        targets = referenced_keys(change)
        change = without_references(change, targets - existing_keys(tenant, targets))
        basis = Basis({} if seen is None else {sku_key(sku): seen})
        return catalog.save([change], Cause(Kind.RESTORE, who), basis=basis)[0]
