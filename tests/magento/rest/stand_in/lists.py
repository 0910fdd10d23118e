"""The routes that take lists of prices and source items."""

from tests.magento.rest.stand_in.products import CATALOG, has_run_out, update_parents
from tests.magento.rest.stand_in.routing import MagentoError, route, search

SOURCES = "Magento_InventoryApi::source"
SALES_STOCK = "Magento_InventorySalesApi::stock"
ASSIGN = "Magento_InventoryApi::stock_source_item_assign"

_PRICES = {
    "base-prices": ("price", "price"),
    "special-price": ("special_price", "price"),
    "cost": ("cost", "cost"),
}
_DATES = {"price_from": "special_from_date", "price_to": "special_to_date"}


def _entries(shop, request, key):
    if key not in request.body:
        raise MagentoError(
            400, '"%fieldName" is required. Enter and try again.', {"fieldName": key}
        )
    if shop.list_limit and len(request.body[key]) > shop.list_limit:
        parameters = {"type": key, "max": shop.list_limit}
        raise MagentoError(400, 'Maximum items of type "%type" is %max', parameters)
    return request.body[key]


def _each_price(shop, request, write):
    failed = []
    for entry in _entries(shop, request, "prices"):
        if product := shop.products.get(entry["sku"].lower()):
            write(product, entry)
        else:
            message = "Invalid attribute %fieldName = %fieldValue."
            failed.append({"message": message, "parameters": ["SKU", entry["sku"]]})
    return failed


@route("POST", "products/(base-prices|special-price|cost)-information", CATALOG)
def read_prices(shop, request, kind):
    code, amount = _PRICES[kind]
    return [
        {"sku": sku, "store_id": store, amount: value}
        for sku in request.body["skus"]
        if (product := shop.products.get(sku.lower()))
        for (own, store), value in product.values.items()
        if own == code
    ]


@route("POST", "products/(base-prices|special-price|cost)", CATALOG)
def write_prices(shop, request, kind):
    code, amount = _PRICES[kind]

    def write(product, entry):
        store = entry["store_id"]
        for view in shop.siblings(store) if code == "price" else [store]:
            product.values[code, view] = entry[amount]
        product.values |= {
            (date, store): entry[key] for key, date in _DATES.items() if key in entry
        }

    return _each_price(shop, request, write)


@route("POST", "products/special-price-delete", CATALOG)
def delete_special_prices(shop, request):
    def write(product, entry):
        for code in ("special_price", *_DATES.values()):
            product.values.pop((code, entry["store_id"]), None)

    return _each_price(shop, request, write)


@route("POST", "products/tier-prices-delete", CATALOG)
def delete_tier_prices(shop, request):
    def write(product, entry):
        tiers, named = product.lists.get("tier_prices", ()), (entry["quantity"], entry["price"])
        product.lists["tier_prices"] = [one for one in tiers if (one["qty"], one["value"]) != named]
        if shop.indexes_on_save:
            product.indexed_price = product.values.get(("price", 0))

    return _each_price(shop, request, write)


@route("GET", "products-render-info", None)
def indexed_prices(shop, request):
    found = search(shop, request, shop.products.values(), lambda one: {"sku": one.sku})["items"]
    # Magento gives this URL to a product whose rewrite it does not find.
    shown = {"url": "https://shop.example/catalog/product/view"}
    return {
        "items": [shown | {"price_info": {"regular_price": one.indexed_price}} for one in found]
    }


@route("POST", "products/cost-delete", CATALOG)
def delete_costs(shop, request):
    for sku in request.body["skus"]:
        if product := shop.products.get(sku.lower()):
            product.values = {at: one for at, one in product.values.items() if at[0] != "cost"}
    return True


@route("PUT", "products/tier-prices", CATALOG)
def replace_tier_prices(shop, request):
    groups = {one["code"]: one["id"] for one in shop.customer_groups} | {"ALL GROUPS": 32000}
    tiers = {}

    def write(product, entry):
        percent = {"percentage_value": entry["price"]} if entry["price_type"] == "discount" else {}
        tier = {"customer_group_id": groups[entry["customer_group"]], "qty": entry["quantity"]}
        tier |= {
            "value": entry["price"],
            "extension_attributes": {"website_id": entry["website_id"]} | percent,
        }
        product.lists["tier_prices"] = tiers[product.id] = [*tiers.get(product.id, ()), tier]

    return _each_price(shop, request, write)


@route("GET", "inventory/sources", SOURCES)
def sources(shop, request):
    return search(
        shop,
        request,
        ({"source_code": code, "name": code, "enabled": True} for code in shop.sources),
    )


@route("GET", "inventory/stocks", "Magento_InventoryApi::stock")
def stocks(shop, request):
    channels = [{"type": "website", "code": one["code"]} for one in shop.websites if one["id"]]
    stock = {
        "stock_id": 1,
        "name": "Default Stock",
        "extension_attributes": {"sales_channels": channels},
    }
    return search(shop, request, [stock])


@route("GET", "inventory/stock-source-links", "Magento_InventoryApi::stock_source_link")
def source_links(shop, request):
    return search(shop, request, [{"stock_id": 1, "source_code": "default", "priority": 1}])


@route("GET", "inventory/get-product-salable-quantity/:sku/:id", SALES_STOCK)
def salable_quantity(shop, request, sku, _):
    item = shop.source_items.get((sku.lower(), "default"), {"quantity": 0})
    return 0 if sku in shop.not_indexed else item["quantity"] - shop.reserved.get(sku, 0)


@route("GET", "inventory/is-product-salable-for-requested-qty/:sku/:id/1", SALES_STOCK)
def is_salable(shop, request, sku, stock_id):
    if salable_quantity(shop, request, sku, stock_id) >= 1:
        return {"salable": True, "errors": []}
    cause = "no_data" if sku in shop.not_indexed else "not_enough_qty"
    return {"salable": False, "errors": [{"code": f"is_salable_with_reservations-{cause}"}]}


@route("GET", "inventory/source-items", SOURCES)
def source_items(shop, request):
    return search(shop, request, shop.source_items.values())


@route("POST", "inventory/source-items(-delete|)", ASSIGN)
def write_source_items(shop, request, deletes):
    for entry in _entries(shop, request, "sourceItems"):
        key = entry["sku"].lower()
        shop.source_items[key, entry["source_code"]] = entry
        if deletes:
            del shop.source_items[key, entry["source_code"]]
        if entry["source_code"] == "default" and (product := shop.products.get(key)):
            product.stock["qty"] = 0 if deletes else entry["quantity"]
            product.stock["is_in_stock"] = bool(entry["status"]) and not has_run_out(shop, product)
            if len(shop.sources) == 1:
                update_parents(shop, product)
    return []
