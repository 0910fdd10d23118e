"""Stores, attributes, sets and categories. They start as those of the sandbox."""

import re
import sqlite3
from contextlib import closing
from itertools import count

from tests.magento.rest.stand_in.routing import MagentoError, route, search

STORES = "Magento_Backend::store"
ATTRIBUTES = "Magento_Catalog::attributes_attributes"
SETS = "Magento_Catalog::sets"
CATEGORIES = "Magento_Catalog::categories"

_SCOPES = ("store", "global", "website")
_BACKENDS = {"select": "int", "boolean": "int", "price": "decimal", "multiselect": "text"}
_BACKENDS |= {"textarea": "text", "date": "datetime", "weee": "static"}
_CATEGORY_FIELDS = ("name", "is_active", "include_in_menu")


class Shop:
    def __init__(self, sandbox_file):
        self.new_id = count(1000).__next__
        self.products, self.files, self.source_items = {}, {}, {}
        self.sources = ["default"]
        self.reserved = {}
        """The units of open orders, by SKU."""
        self.not_indexed = set()
        self.has_msi = True
        self.indexes_on_save = False
        self.list_limit = self.page_limit = None
        with closing(sqlite3.connect(sandbox_file)) as connection:
            connection.row_factory = sqlite3.Row
            self._copy(lambda statement: list(map(dict, connection.execute(statement))))

    def _copy(self, rows):
        self.websites = rows("SELECT website_id id, * FROM store_website")
        self.store_groups = rows("SELECT group_id id, * FROM store_group")
        self.stores = rows("SELECT store_id id, group_id store_group_id, * FROM store")
        self.customer_groups = rows(
            "SELECT customer_group_id id, customer_group_code code FROM customer_group"
        )
        self.tax_classes = {0: "None", 2: "Taxable Goods"}

        self.attributes, self.category_attributes = {}, {}
        for one in rows(
            "SELECT * FROM eav_attribute JOIN catalog_eav_attribute USING (attribute_id)"
        ):
            one |= {
                "default_frontend_label": one.pop("frontend_label"),
                "scope": _SCOPES[one.pop("is_global")],
                "apply_to": re.findall(r"\w+", one["apply_to"] or ""),
                "options": {},
            }
            owner = self.attributes if one["entity_type_id"] == 4 else self.category_attributes
            owner[one["attribute_code"]] = {
                name: cell for name, cell in one.items() if cell is not None
            }
        for one in rows(
            "SELECT attribute_code, option_id, store_id, value FROM eav_attribute"
            " JOIN eav_attribute_option USING (attribute_id)"
            " JOIN eav_attribute_option_value USING (option_id) ORDER BY sort_order"
        ):
            options = self.attributes[one["attribute_code"]]["options"]
            options.setdefault(one["option_id"], {})[one["store_id"]] = one["value"]

        self.sets = {
            one["attribute_set_id"]: one
            for one in rows("SELECT * FROM eav_attribute_set WHERE entity_type_id = 4")
        }
        self.groups = {
            one["attribute_group_id"]: one | {"codes": []}
            for one in rows("SELECT * FROM eav_attribute_group")
        }
        for one in rows(
            "SELECT * FROM eav_entity_attribute JOIN eav_attribute USING (attribute_id)"
        ):
            self.groups[one["attribute_group_id"]]["codes"].append(one["attribute_code"])

        statement = (
            "SELECT entity_id id, parent_id, path, position, level FROM catalog_category_entity"
        )
        self.categories = {one["id"]: one | {"values": {}} for one in rows(statement)}
        for backend in ("varchar", "int"):
            for one in rows(
                f"SELECT * FROM catalog_category_entity_{backend}"
                " JOIN eav_attribute USING (attribute_id)"
            ):
                values = self.categories[one["entity_id"]]["values"]
                values[one["attribute_code"], one["store_id"]] = one["value"]

    def store_id(self, code):
        return next(one["id"] for one in self.stores if one["code"] == code)

    def website_of(self, store):
        return next(one["website_id"] for one in self.stores if one["id"] == store)

    def siblings(self, store):
        return [one["id"] for one in self.stores if one["website_id"] == self.website_of(store)]

    def codes_of(self, set_id):
        groups = [one for one in self.groups.values() if one["attribute_set_id"] == set_id]
        return [code for group in groups for code in group["codes"]]


def in_view(values, store):
    """By code, what a store view shows of values that are held by code and view."""
    defaults = {code: value for (code, view), value in values.items() if view == 0}
    return defaults | {code: value for (code, view), value in values.items() if view == store}


def as_custom_attributes(values):
    return [{"attribute_code": code, "value": value} for code, value in values.items()]


def custom_attributes(item):
    return {one["attribute_code"]: one["value"] for one in item.get("custom_attributes", ())}


route("GET", "store/websites", STORES)(lambda shop, _: shop.websites)
route("GET", "store/storeGroups", STORES)(lambda shop, _: shop.store_groups)
route("GET", "store/storeViews", STORES)(lambda shop, _: shop.stores)


@route("GET", "directory/countries", None)
def countries(shop, request):
    return [{"id": "FR", "available_regions": [{"id": "257", "code": "75", "name": "Paris"}]}]


@route("GET", "store/storeConfigs", STORES)
def store_configs(shop, request):
    config = {"locale": "fr_FR", "base_currency_code": "EUR", "timezone": "Europe/Paris"}
    config["secure_base_link_url"] = "https://shop.example/"
    config["secure_base_media_url"] = "https://shop.example/media/"
    return [one | config for one in shop.stores if one["id"]]


@route("GET", "customerGroups/search", "Magento_Customer::group")
def customer_groups(shop, request):
    return search(shop, request, shop.customer_groups)


@route("POST", "taxClasses", "Magento_Tax::manage_tax")
def add_tax_class(shop, request):
    shop.tax_classes[id_ := shop.new_id()] = _given(request, "taxClass")["class_name"]
    return id_


def _given(request, name):
    if name not in request.body:
        raise MagentoError(
            400, '"%fieldName" is required. Enter and try again.', {"fieldName": name}
        )
    return request.body[name]


def _attribute(shop, attribute, store):
    labels = {id_: own.get(store, own[0]) for id_, own in attribute["options"].items()}
    if attribute["attribute_code"] == "tax_class_id":
        labels = shop.tax_classes
    options = [{"label": label, "value": str(id_)} for id_, label in labels.items()]
    return attribute | {"options": [{"label": " ", "value": ""}, *options] if options else []}


@route("GET", "products/attributes", ATTRIBUTES)
def attributes(shop, request):
    found = list(shop.attributes.values())
    query = request.query
    if (
        query.get(field := "searchCriteria[filter_groups][0][filters][0][field]")
        == "attribute_group_id"
    ):
        codes = shop.groups[int(query[field.replace("[field]", "[value]")])]["codes"]
        found = [shop.attributes[code] for code in codes]
        del query[field]
    return search(shop, request, (_attribute(shop, one, request.store) for one in found))


@route("GET", "categories/attributes", ATTRIBUTES)
def category_attributes(shop, request):
    return search(
        shop, request, (_attribute(shop, one, 0) for one in shop.category_attributes.values())
    )


def _labels(option):
    return {0: option["label"]} | {one["store_id"]: one["label"] for one in option["store_labels"]}


@route("POST", "products/attributes", ATTRIBUTES)
@route("PUT", "products/attributes/:code", ATTRIBUTES)
def save_attribute(shop, request, code=None):
    given = _given(request, "attribute").copy()
    if code is None:
        code, backend = given["attribute_code"], _BACKENDS.get(given["frontend_input"], "varchar")
        fixed = {"attribute_id": shop.new_id(), "backend_type": backend, "is_user_defined": True}
        shop.attributes[code] = fixed | {"options": {}}
    attribute = shop.attributes[code]

    if options := given.pop("options", None):
        by_id = {int(one.get("value") or shop.new_id()): one for one in options}
        ordered = sorted(by_id, key=lambda id_: by_id[id_]["sort_order"])
        others = {id_: one for id_, one in attribute["options"].items() if id_ not in by_id}
        attribute["options"] = {id_: _labels(by_id[id_]) for id_ in ordered} | others
        attribute["default_value"] = ",".join(str(id_) for id_ in by_id if by_id[id_]["is_default"])
    attribute |= given
    return _attribute(shop, attribute, 0)


@route("DELETE", "products/attributes/:code", ATTRIBUTES)
def delete_attribute(shop, request, code):
    del shop.attributes[code]
    for group in shop.groups.values():
        group["codes"] = [one for one in group["codes"] if one != code]
    return True


@route("POST", "products/attributes/:code/options", ATTRIBUTES)
def add_option(shop, request, code):
    shop.attributes[code]["options"][id_ := shop.new_id()] = _labels(request.body["option"])
    return str(id_)


@route("DELETE", "products/attributes/:code/options/:id", ATTRIBUTES)
def delete_option(shop, request, code, id_):
    return bool(shop.attributes[code]["options"].pop(int(id_)))


@route("GET", "products/attribute-sets/sets/list", SETS)
def sets(shop, request):
    return search(shop, request, shop.sets.values())


@route("GET", "products/attribute-sets/groups/list", SETS)
def groups(shop, request):
    return search(shop, request, shop.groups.values())


@route("GET", "products/attribute-sets/:id/attributes", SETS)
def members(shop, request, id_):
    return [
        {"attribute_id": shop.attributes[code]["attribute_id"]} for code in shop.codes_of(int(id_))
    ]


@route("POST", "products/attribute-sets", SETS)
def add_set(shop, request):
    id_ = shop.new_id()
    shop.sets[id_] = request.body["attributeSet"] | {"attribute_set_id": id_}
    for group in list(shop.groups.values()):
        if group["attribute_set_id"] == request.body["skeletonId"]:
            ids = {"attribute_set_id": id_, "attribute_group_id": shop.new_id()}
            shop.groups[ids["attribute_group_id"]] = group | ids | {"codes": group["codes"].copy()}
    return shop.sets[id_]


@route("DELETE", "products/attribute-sets/:id", SETS)
def delete_set(shop, request, id_):
    del shop.sets[int(id_)]
    shop.products = {sku: one for sku, one in shop.products.items() if one.set_id != int(id_)}
    return True


@route("POST", "products/attribute-sets/groups", SETS)
def add_group(shop, request):
    id_ = shop.new_id()
    shop.groups[id_] = request.body["group"] | {"attribute_group_id": id_, "codes": []}
    return shop.groups[id_]


@route("POST", "products/attribute-sets/attributes", SETS)
def assign(shop, request):
    unassign(shop, request, request.body["attributeSetId"], request.body["attributeCode"])
    shop.groups[request.body["attributeGroupId"]]["codes"].append(request.body["attributeCode"])
    return shop.new_id()


@route("DELETE", "products/attribute-sets/:id/attributes/:code", SETS)
def unassign(shop, request, id_, code):
    for group in shop.groups.values():
        if group["attribute_set_id"] == int(id_) and code in group["codes"]:
            group["codes"].remove(code)
    return True


def _category(category, store):
    values = in_view(category["values"], store)
    own = {name: values.pop(name) for name in _CATEGORY_FIELDS if name in values}
    fixed = {name: cell for name, cell in category.items() if name != "values"}
    return fixed | own | {"custom_attributes": as_custom_attributes(values)}


@route("GET", "categories", CATEGORIES)
def category_tree(shop, request, id_=1):
    children = [one["id"] for one in shop.categories.values() if one["parent_id"] == id_]
    node = _category(shop.categories[id_], request.store)
    shown = {name: node.get(name) for name in ("id", "parent_id", "name", "position", "level")}
    return shown | {"children_data": [category_tree(shop, request, child) for child in children]}


@route("GET", "categories/list", CATEGORIES)
def category_list(shop, request):
    found = (_category(one, request.store) for one in shop.categories.values())
    return search(
        shop, request, found, lambda one: custom_attributes(one) | {"entity_id": one["id"]}
    )


@route("POST", "categories", CATEGORIES)
@route("PUT", "categories/:id", CATEGORIES)
def save_category(shop, request, id_=None):
    given = _given(request, "category")
    if id_ is None:
        parent, id_ = shop.categories[given["parent_id"]], shop.new_id()
        place = {"path": f"{parent['path']}/{id_}", "level": parent["level"] + 1}
        shop.categories[id_] = place | {"id": id_, "parent_id": parent["id"], "values": {}}
    category = shop.categories[int(id_)]
    category["position"] = given.get("position", category.get("position"))

    own = {name: given[name] for name in _CATEGORY_FIELDS if name in given}
    for code, value in (own | custom_attributes(given)).items():
        category["values"][code, request.store] = value
        if value is None or code not in shop.category_attributes:
            del category["values"][code, request.store]
    return _category(category, request.store)


@route("PUT", "categories/:id/move", CATEGORIES)
def move_category(shop, request, id_):
    category, parent = shop.categories[int(id_)], shop.categories[request.body["parentId"]]
    old_path, category["parent_id"] = category["path"], parent["id"]
    for one in shop.categories.values():
        if id_ in one["path"].split("/"):
            one["path"] = one["path"].replace(old_path, f"{parent['path']}/{id_}")
            one["level"] = one["path"].count("/")
    return True


@route("DELETE", "categories/:id", CATEGORIES)
def delete_category(shop, request, id_):
    kept = (one for one in shop.categories.values() if id_ not in one["path"].split("/"))
    shop.categories = {one["id"]: one for one in kept}
    return True
