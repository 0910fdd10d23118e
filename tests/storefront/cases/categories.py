from skuway.product.structure_change import CategoryChange
from tests.storefront.case import Round, case
from tests.storefront.cases.stock import CLEAR
from tests.storefront.writers import FILTER


@case
def product_joins_and_leaves_a_category(shop):
    shop.add_category(f"{shop.category}/{shop.tag}sub")
    item = shop.create()
    yield Round.CREATE
    path = f"/{shop.tag}/{shop.tag}sub.html"
    shop.expect("the category before", shop.open(path).products, {})

    shop.change(item, categories=f"{shop.category},{shop.category}/{shop.tag}sub")
    yield Round.CHANGE
    shop.expect("the category", shop.open(path).products, {item.name: 10})

    shop.change(item, categories=CLEAR)
    yield Round.CHANGE_BACK
    shop.expect("the category afterwards", shop.open(path).products, {})


@case(only="import")
def empty_category_in_the_menu(shop):
    yield Round.CREATE
    shop.open("/")

    shop.add_category(shop.category, include_in_menu=1)
    yield Round.ADD_CATEGORY
    shop.expect("the menu has it", shop.tag in shop.open("/").menu, True)

    name = f"{shop.tag} renamed"
    shop.changes.structure.append({"path": shop.category, "name": name, "url_key": name})
    yield Round.RENAME_CATEGORY
    shop.expect("the menu has its new name", name in shop.open("/").menu, True)
    shop.expect("its old URL", shop.listing().status, 301)

    shop.changes.structure.append({"path": f"{shop.category} renamed", "is_active": 0})
    yield Round.MOVE_CATEGORY
    shop.expect("the menu has it when disabled", name in shop.open("/").menu, False)


@case(only="import")
def subcategory_disabled(shop):
    below = f"{shop.category}/{shop.tag}sub"
    shop.add_category(below)
    item = shop.create(categories=below)
    yield Round.CREATE
    shop.expect("the anchor before", shop.listing().products, {item.name: 10})
    path = f"/{shop.tag}/{shop.tag}sub.html"
    shop.open(path)

    shop.changes.structure.append({"path": below, "is_active": 0})
    yield Round.ADD_CATEGORY
    shop.expect("its page", shop.open(path).status, 404)
    if not shop.on_save_through_rest:
        shop.expect("the anchor", shop.listing().products, {})


@case(only="import")
def category_moved(shop):
    old_parent, name = f"{shop.tag}old", f"{shop.tag}sub"
    shop.add_category(f"{shop.category}old")
    shop.add_category(f"{shop.category}old/{name}")
    item = shop.create(categories=f"{shop.category}old/{name}")
    yield Round.CREATE
    shop.expect("the new parent before", shop.listing().products, {})
    shop.open(f"/{old_parent}.html")
    shop.open(f"/{old_parent}/{name}.html")

    ids = {"id": shop.category_id(name), "parent_id": shop.category_id(shop.tag)}
    shop.changes.direct.append(CategoryChange(name=name, path=(), **ids))
    yield Round.MOVE_CATEGORY
    path = f"/{shop.tag}/{name}.html"
    if not shop.on_save_through_rest:
        shop.expect("the new parent", shop.listing().products, {item.name: 10})
        shop.expect("the old parent", shop.open(f"/{old_parent}.html").products, {})
    shop.expect("its page", shop.open(path).products, {item.name: 10})
    redirect = shop.open(f"/{old_parent}/{name}.html").redirect
    shop.expect("its old URL", redirect, shop.magento.url + path)


@case
def new_option_in_the_filters(shop):
    item = shop.create()
    shop.create("other")
    yield Round.CREATE
    shop.look(item)

    shop.changes.structure.append({"attribute_code": FILTER, "attribute_option_values": shop.tag})
    shop.change(item, **{FILTER: shop.tag})
    yield Round.ADD_OPTION
    link = shop.listing().filters[shop.tag]
    shop.expect("the filtered category", shop.open(link).products, {item.name: 10})
