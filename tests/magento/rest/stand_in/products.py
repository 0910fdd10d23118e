"""Reading, saving and deleting a product."""

import json
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal

from tests.magento.rest.stand_in.routing import MagentoError, route, search
from tests.magento.rest.stand_in.structure import as_custom_attributes, custom_attributes, in_view

PRODUCTS = "Magento_Catalog::products"
CATALOG = "Magento_Catalog::catalog"
INVENTORY = "Magento_Catalog::catalog_inventory"

PARENTS = ("configurable", "bundle", "grouped")
_OWN = ("name", "price", "status", "visibility", "weight")
_ROLES = ("image", "small_image", "thumbnail", "swatch_image")
_GALLERY = "media_gallery_entries"
_OUTSIDE = ("options", "product_links", "tier_prices", _GALLERY)
# By list: the id of a member, and the list of its parts with their id.
_IDS = {
    "options": ("option_id", "values", "option_type_id"),
    "bundle_product_options": ("option_id", "product_links", "id"),
    "downloadable_product_links": ("id", None, None),
    "downloadable_product_samples": ("id", None, None),
    "configurable_product_options": ("id", None, None),
    _GALLERY: ("id", None, None),
}
_BY_VIEW = dict.fromkeys(_IDS, ("title",)) | {_GALLERY: ("label", "position", "disabled")}
_SETTINGS = {"min_qty": 0, "backorders": 0, "min_sale_qty": 1, "max_sale_qty": 10000}
_SETTINGS |= {"notify_stock_qty": 1, "manage_stock": True, "qty_increments": 0}
_NEW_ITEM = {"qty": None, "is_in_stock": False, "stock_status_changed_auto": 0, "stock_id": 1}
_NEW_ITEM |= {f"use_config_{name}": True for name in (*_SETTINGS, "enable_qty_inc")} | _SETTINGS


@dataclass
class Product:
    id: int
    sku: str
    type_id: str = "simple"
    set_id: int = 4
    updated_at: str = ""
    indexed_price: object = None
    values: dict = field(default_factory=dict)
    lists: dict = field(default_factory=dict)
    in_views: dict = field(default_factory=dict)
    """By store view and member id, the fields that the view has of its own."""
    stock: dict = field(default_factory=_NEW_ITEM.copy)


def find(shop, sku):
    if product := shop.products.get(sku.lower()):
        return product
    raise MagentoError(404, "The product that was requested doesn't exist.")


def _members(name, items):
    own_id, inner, inner_id = _IDS[name]
    for item in items:
        yield item, own_id
        yield from ((part, inner_id) for part in item.get(inner, ()))


def shown(shop, product, store, *, whole=False):
    values, lists = in_view(product.values, store), deepcopy(product.lists)
    for name in _IDS.keys() & lists.keys():
        for member, key in _members(name, lists[name]):
            member |= product.in_views.get((store, member[key]), {})
    for entry in lists.get(_GALLERY, ()):
        entry["types"] = [role for role in _ROLES if values.get(role) == entry["file"]]

    if product.type_id == "configurable" or str(values.get("price_type")) == "0":
        values["price"] = 0
    own = {code: values.pop(code) for code in _OWN if code in values}
    own |= {name: lists.pop(name, []) for name in _OUTSIDE}
    if whole:
        lists["stock_item"] = stock_item(shop, None, product.sku)
    taxes = {
        code: list(map(json.dumps, one))
        for code, one in values.items()
        if whole and type(one) is list
    }
    texts = {code: str(one) for code, one in values.items() if type(one) is not list}
    return own | {
        "id": product.id,
        "sku": product.sku,
        "type_id": product.type_id,
        "attribute_set_id": product.set_id,
        "updated_at": product.updated_at,
        "extension_attributes": lists,
        "custom_attributes": as_custom_attributes(texts | taxes),
    }


@route("GET", "products", PRODUCTS)
def product_list(shop, request):
    def cells(one):
        own = {"entity_id": one.id, "sku": one.sku, "updated_at": one.updated_at}
        return in_view(one.values, request.store) | own | {"attribute_set_id": one.set_id}

    page = search(shop, request, shop.products.values(), cells)
    return page | {"items": [shown(shop, one, request.store) for one in page["items"]]}


@route("GET", "products/:sku", PRODUCTS)
def one_product(shop, request, sku):
    return shown(shop, find(shop, sku), request.store, whole=True)


@route("GET", "products/:sku/media", CATALOG)
def media(shop, request, sku):
    entries = find(shop, sku).lists.get(_GALLERY, ())
    return [one | {"content": {"base64_encoded_data": shop.files[one["file"]]}} for one in entries]


@route("POST", "products", PRODUCTS)
def save(shop, request):
    if "product" not in request.body:
        raise MagentoError(400, '"product" is required. Enter and try again.')
    given, store = deepcopy(request.body["product"]), request.store
    if "id" in given:
        _rename(
            shop, next(one for one in shop.products.values() if one.id == given["id"]), given["sku"]
        )
    old = shop.products.get(given["sku"].lower())
    product = deepcopy(old) if old else Product(shop.new_id(), given["sku"])
    product.type_id = given.get("type_id", product.type_id)
    product.set_id = given.get("attribute_set_id", product.set_id)
    product.updated_at = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"

    lists = given.get("extension_attributes", {}) | {
        name: given[name] for name in _OUTSIDE if name in given
    }
    item = lists.pop("stock_item", {})
    if not old:
        lists.setdefault("website_ids", [one["id"] for one in shop.websites if one["id"]])
    _set_values(
        shop,
        product,
        store,
        {code: given[code] for code in _OWN if code in given} | custom_attributes(given),
    )
    _check(shop, product, lists)
    _set_lists(shop, product, store, lists)

    shop.products[product.sku.lower()] = product
    product.indexed_price = product.values.get(("price", 0))
    set_stock(shop, product, item)
    if not old and "use_config_manage_stock" not in item:
        product.stock["stock_status_changed_auto"] = 0
    update_parents(shop, product)
    if not old and product.type_id == "configurable":
        # Its variants are not indexed yet.
        product.stock |= {"is_in_stock": False, "stock_status_changed_auto": 1}
    return shown(shop, product, store, whole=True)


def _rename(shop, product, sku):
    for (key, source), item in list(shop.source_items.items()):
        if key == product.sku.lower():
            shop.source_items[sku.lower(), source] = item | {"sku": sku}
    shop.products[sku.lower()] = shop.products.pop(product.sku.lower())
    product.sku = sku


def _set_values(shop, product, store, given):
    for code, value in given.items():
        if attribute := shop.attributes.get(code):
            stores = {"global": [0], "store": [store], "website": shop.siblings(store)}
            for view in stores[attribute["scope"]]:
                product.values[code, view] = (
                    json.loads(json.dumps(value, default=str)) if type(value) is list else value
                )
                if value in (None, ""):
                    del product.values[code, view]
                elif attribute["backend_type"] == "decimal":
                    product.values[code, view] = Decimal(value)

    has_start = ("special_from_date", store) in product.values or given.get(
        "special_from_date"
    ) == ""
    if product.values.get(("special_price", store)) and not has_start:
        product.values["special_from_date", store] = f"{datetime.now(UTC):%Y-%m-%d} 00:00:00"


def _check(shop, product, lists):
    def urls(one, websites):
        views = [
            in_view(one.values, s["id"]) | s for s in shop.stores if s["website_id"] in websites
        ]
        return {(view["id"], view.get("url_key")) for view in views if view.get("visibility") != 1}

    own = urls(product, (product.lists | lists)["website_ids"])
    for other in shop.products.values():
        if other.id != product.id and own & urls(other, other.lists["website_ids"]):
            raise MagentoError(400, "URL key for specified store already exists.")

    for link in lists.get("product_links", ()):
        if link["linked_product_sku"].lower() not in shop.products:
            raise MagentoError(
                404, 'The Product with the "%1" SKU doesn\'t exist.', [link["linked_product_sku"]]
            )
    for link in lists.get("downloadable_product_links", ()):
        if "//example.com/" not in link.get("link_url", "//example.com/"):
            raise MagentoError(
                400, "Link URL's domain is not in list of downloadable_domains in env.php."
            )
    for entry in lists.get(_GALLERY, ()):
        if entry.get("content", {}).get("type") == "image/webp":
            raise MagentoError(400, "The image MIME type is not valid or not supported.")


def _set_lists(shop, product, store, lists):
    if _GALLERY in lists:
        lists[_GALLERY] = _gallery(shop, product, store, lists[_GALLERY])
    # A save in a store view leaves it a copy of the gallery's details and the options' titles.
    if store:
        view = shown(shop, product, store)
        lists = {name: view[name] for name in (_GALLERY, "options")} | lists

    for name, items in lists.items():
        if not items and name.startswith(("bundle", "downloadable")):
            continue
        for member, key in _members(name, items) if name in _IDS else ():
            member.setdefault(key, shop.new_id())
            if store:
                product.in_views[store, member[key]] = {
                    one: member[one] for one in _BY_VIEW[name] if one in member
                }
        for option in items if name == "bundle_product_options" else ():
            for link in option["product_links"]:
                link["option_id"] = option["option_id"]
        if not (store and name in _IDS):
            product.lists[name] = items


def _gallery(shop, product, store, entries):
    held = product.lists.get(_GALLERY, [])
    named = {entry.get("id") for entry in entries}
    elsewhere = {
        file for (code, view), file in product.values.items() if code in _ROLES and view != store
    }
    adds = None in named
    kept = [one for one in held if one["id"] not in named and (adds or one["file"] in elsewhere)]
    for entry in held:
        if entry["id"] not in named and entry not in kept:
            del shop.files[entry["file"]]

    roles = dict.fromkeys(_ROLES, "no_selection")
    for entry in entries:
        if content := entry.pop("content", None):
            stem, _, extension = content["name"].rpartition(".")
            names = (
                f"/{stem[0]}/{stem[1]}/{stem}{f'_{n}' if n else ''}.{extension}" for n in range(999)
            )
            entry["file"] = next(name for name in names if name not in shop.files)
            shop.files[entry["file"]] = content["base64_encoded_data"]
        roles |= dict.fromkeys(entry.pop("types"), entry["file"])
    for role, file in roles.items():
        if not store or file != in_view(product.values, store).get(role):
            product.values[role, store] = file
    return [*entries, *kept]


@route("DELETE", "products/:sku", PRODUCTS)
def delete(shop, request, sku):
    product = shop.products.pop(find(shop, sku).sku.lower())
    for entry in product.lists.get(_GALLERY, ()):
        del shop.files[entry["file"]]
    for other in shop.products.values():
        lists = other.lists
        lists["product_links"] = [
            one
            for one in lists.get("product_links", ())
            if one["linked_product_sku"] != product.sku
        ]
        if product.id in lists.get("configurable_product_links", ()):
            lists["configurable_product_links"].remove(product.id)
    return True


@route("DELETE", "bundle-products/:sku/options/:id", PRODUCTS)
@route("DELETE", "products/downloadable-links/:id", "Magento_Downloadable::downloadable")
@route("DELETE", "products/downloadable-links/samples/:id", "Magento_Downloadable::downloadable")
def delete_member(shop, request, *names):
    for product in shop.products.values():
        for name in _IDS.keys() & product.lists.keys():
            product.lists[name] = [
                one for one in product.lists[name] if one[_IDS[name][0]] != int(names[-1])
            ]
    return True


route("GET", "products/:sku/downloadable-links", "Magento_Downloadable::downloadable")(
    lambda shop, _, sku: find(shop, sku).lists.get("downloadable_product_links", [])
)


@route("GET", "stockItems/lowStock/", INVENTORY)
def stock_items(shop, request):
    size, page = int(request.query["pageSize"]), int(request.query["currentPage"])
    items = [stock_item(shop, request, sku) for sku in shop.products]
    return {"items": items[(page - 1) * size :][:size], "total_count": len(items)}


@route("GET", "stockItems/:sku", INVENTORY)
def stock_item(shop, request, sku):
    product = find(shop, sku)
    in_force = {name: one for name, one in _SETTINGS.items() if product.stock[f"use_config_{name}"]}
    return product.stock | in_force | {"item_id": product.id, "product_id": product.id}


@route("PUT", "products/:sku/stockItems/:id", INVENTORY)
def save_stock_item(shop, request, sku, id_):
    set_stock(shop, find(shop, sku), request.body["stockItem"])
    return find(shop, sku).id


def has_run_out(shop, product):
    item = stock_item(shop, None, product.sku)
    return item["manage_stock"] and not item["backorders"] and (item["qty"] or 0) <= item["min_qty"]


def set_stock(shop, product, given):
    item, place = product.stock, (product.sku.lower(), "default")
    item |= given
    if product.type_id in PARENTS:
        item["qty"] = 0
        if product.type_id == "configurable" and not item["is_in_stock"]:
            item["stock_status_changed_auto"] = 0
        return
    if item["is_in_stock"] and has_run_out(shop, product):
        item |= {"is_in_stock": False, "stock_status_changed_auto": 1}
    is_low = (item["qty"] or 0) < 1
    item["low_stock_date"] = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}" if is_low else None
    if shop.has_msi and (item["is_in_stock"] or item["qty"] or place in shop.source_items):
        figures = {"quantity": item["qty"] or 0, "status": int(item["is_in_stock"])}
        shop.source_items[place] = {"sku": product.sku, "source_code": "default"} | figures


def update_parents(shop, child):
    for parent in shop.products.values():
        if child.id in (ids := parent.lists.get("configurable_product_links", ())):
            can_sell = any(
                one.stock["is_in_stock"] for one in shop.products.values() if one.id in ids
            )
            item = parent.stock
            if item["is_in_stock"] != can_sell and (
                item["stock_status_changed_auto"] or not can_sell
            ):
                item |= {"is_in_stock": can_sell, "stock_status_changed_auto": 1}
