"""The rights that an integration needs, each with a call that tries it and changes nothing."""

from contextlib import suppress
from typing import NamedTuple

from skuway.magento.rest.api import Api, ApiRefused, NotAuthorized


class Right(NamedTuple):
    resource: str
    place: str
    """Where Magento's admin lists it, under an integration's API resources."""
    path: str
    is_post: bool = False
    """Magento checks the right before it finds that the body is empty."""


_ONE = "?searchCriteria%5BpageSize%5D=1"
_INVENTORY = "Stores > Inventory"

NEEDED = (
    Right("Magento_Backend::store", "Stores > Settings > All Stores", "store/storeViews"),
    Right("Magento_Catalog::catalog", "Catalog", "products/base-prices", is_post=True),
    Right("Magento_Catalog::catalog_inventory", "Catalog > Inventory", "stockItems/-"),
    Right("Magento_Catalog::products", "Catalog > Inventory > Products", f"products{_ONE}"),
    Right(
        "Magento_Catalog::categories", "Catalog > Inventory > Categories", f"categories/list{_ONE}"
    ),
    Right(
        "Magento_Catalog::attributes_attributes",
        "Stores > Attributes > Product",
        f"products/attributes{_ONE}",
    ),
    Right(
        "Magento_Catalog::sets",
        "Stores > Attributes > Attribute Set",
        f"products/attribute-sets/sets/list{_ONE}",
    ),
    Right("Magento_Customer::group", "Customers > Customer Groups", f"customerGroups/search{_ONE}"),
    Right("Magento_InventoryApi::source", f"{_INVENTORY} > Sources", f"inventory/sources{_ONE}"),
    Right("Magento_InventoryApi::stock", f"{_INVENTORY} > Stocks", f"inventory/stocks{_ONE}"),
    Right(
        "Magento_InventoryApi::stock_source_link",
        f"{_INVENTORY} > Stocks > Source to Stock Assigning",
        f"inventory/stock-source-links{_ONE}",
    ),
    Right(
        "Magento_InventoryApi::stock_source_item_assign",
        f"{_INVENTORY} > Stocks > Source Item Assigning",
        "inventory/source-items",
        is_post=True,
    ),
)
SELDOM_NEEDED = (
    Right(
        "Magento_Downloadable::downloadable",
        "Stores > Settings > Configuration > Downloadable Product Section",
        "products/-/downloadable-links",
    ),
    Right(
        "Magento_InventorySalesApi::stock",
        f"{_INVENTORY} > Sales Stock",
        "inventory/get-product-salable-quantity/-/1",
    ),
    Right("Magento_Tax::manage_tax", "Stores > Taxes", "taxClasses", is_post=True),
    Right(
        "Magento_Logging::system_magento_logging_bulk_operations",
        "System > Action Log > Bulk Actions",
        "bulk/-/status",
    ),
)
"""To remove a last download, rename a SKU, make a tax class, and forward bulk requests."""


def refusals(api: Api, rights: tuple[Right, ...]) -> dict[Right, NotAuthorized]:
    def attempt(right: Right) -> NotAuthorized | None:
        try:
            with suppress(ApiRefused):
                api.ask(right.path, {}) if right.is_post else api.get(right.path)
        except NotAuthorized as error:
            return error
        return None

    errors = api.map(attempt, rights)
    return {right: error for right, error in zip(rights, errors, strict=True) if error}
