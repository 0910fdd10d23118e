"""The store codes that may stand in a request's address."""

from weakref import WeakKeyDictionary

from skuway.magento.destination import ShopUnavailable, open_destination
from skuway.product.structure import Structure
from skuway.runtime.storage.installation import Tenant

ALL = "all"
DEFAULT = "default"

_known: WeakKeyDictionary[Tenant, set[str]] = WeakKeyDictionary()


def may_be_store(tenant: Tenant, code: str) -> bool:
    """While the shop is unreachable any code is accepted; a wrong one later fails its items."""
    if code in (ALL, DEFAULT) or code in _known.get(tenant, ()):
        return True

    try:
        with open_destination(tenant.shop) as shop:
            _known[tenant] = shop.store_codes()
    except ShopUnavailable:
        return code.isidentifier()
    return code in _known[tenant]


def scope_of(code: str | None, structure: Structure) -> str:
    """Return the store view whose values a request sets, or `all` for the default values."""
    views = [store for store in structure.stores if store.id]
    if code is None or (code == DEFAULT and not structure.store(code)):
        code = next((view.code for view in views if view.is_default), ALL)
    # Where there is one store view, Magento keeps no values for it.
    return ALL if [view.code for view in views] == [code] else code
