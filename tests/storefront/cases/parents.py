from tests.storefront.case import Round, case
from tests.storefront.cases.stock import at_source, in_second_stock
from tests.storefront.writers import FILTER

HIDDEN = {"visibility": "Not Visible Individually"}
MANUAL = "https://example.com/manual.pdf"


def variation(child, finish):
    return f"sku={child.sku},{FILTER}={finish}"


def configurable(shop, **cells):
    child = shop.create("matt", **HIDDEN, **cells)
    placed = {name: cells[name] for name in cells if name == "product_websites"}
    variations = variation(child, "Matt")
    parent = shop.create(
        "configurable", product_type="configurable", configurable_variations=variations, **placed
    )
    return parent, child


def bundle(shop, **cells):
    child = shop.create("part", **HIDDEN, **cells)
    placed = {name: cells[name] for name in cells if name == "product_websites"}
    values = f"name=Part,type=select,required=1,sku={child.sku},default=1,default_qty=1"
    return shop.create("bundle", product_type="bundle", bundle_values=values, **placed), child


def grouped(shop, **cells):
    child = shop.create("member", **HIDDEN, **cells)
    placed = {name: cells[name] for name in cells if name == "product_websites"}
    members = f"{child.sku}=1"
    return shop.create("grouped", product_type="grouped", associated_skus=members, **placed), child


def choices(shop, parent, finish="Matt"):
    """What a buyer has to choose before the cart takes a parent."""
    if parent.sku.endswith("configurable"):
        [(attribute_id, option_id)] = shop.magento.sql(
            "SELECT attribute_id, option_id FROM {eav_attribute} JOIN {eav_attribute_option}"
            " USING (attribute_id) JOIN {eav_attribute_option_value} USING (option_id)"
            " WHERE attribute_code = ? AND value = ?",
            FILTER,
            finish,
        )
        chosen = {"option_id": str(attribute_id), "option_value": option_id}
        return {"configurable_item_options": [chosen]}

    selections = shop.magento.sql(
        "SELECT option_id, selection_id FROM {catalog_product_bundle_selection}"
        " WHERE parent_product_id = ?",
        shop.product_id(parent),
    )
    chosen = [
        {"option_id": option, "option_qty": 1, "option_selections": [selection]}
        for option, selection in selections
    ]
    return {"bundle_options": chosen} if chosen else {}


def expect_for_sale(shop, parent, price, site=0):
    shop.expect_page(parent, site, in_stock=True, price=price)
    shop.expect_listed({parent.name: price}, site)
    shop.expect_cart(parent, price, site, **choices(shop, parent))
    shop.expect_reasons(parent)


def follows_its_child(shop, make, site):
    parent, child = make(shop, **(in_second_stock(shop, 5) if site else {}))
    yield Round.CREATE
    expect_for_sale(shop, parent, 10, site)

    def stock(quantity):
        return {"inventory_source_items": at_source(quantity)} if site else {"qty": quantity}

    shop.change(child, **stock(0))
    yield Round.STOCK
    shop.expect_page(parent, site, in_stock=False)
    shop.expect_listed({}, site)

    shop.change(child, **stock(4))
    yield Round.RESTOCK
    expect_for_sale(shop, parent, 10, site)

    if not site:
        shop.change(child, price=14)
        yield Round.CHANGE
        expect_for_sale(shop, parent, 14, site)


@case
def configurable_follows_its_child(shop):
    yield from follows_its_child(shop, configurable, 0)


@case
def bundle_follows_its_child(shop):
    yield from follows_its_child(shop, bundle, 0)


@case
def grouped_follows_its_child(shop):
    yield from follows_its_child(shop, grouped, 0)


@case
def configurable_in_a_second_stock(shop):
    yield from follows_its_child(shop, configurable, 1)


@case
def bundle_in_a_second_stock(shop):
    yield from follows_its_child(shop, bundle, 1)


@case
def grouped_in_a_second_stock(shop):
    yield from follows_its_child(shop, grouped, 1)


@case
def parent_taken_out_of_stock_and_put_back(shop):
    parent, _ = configurable(shop)
    yield Round.CREATE
    shop.look(parent)

    shop.change(parent, is_in_stock=0, description="Saved while it is out of stock")
    yield Round.STOCK
    shop.expect_listed({})

    shop.change(parent, is_in_stock=1)
    yield Round.RESTOCK
    shop.pass_by_category_cache_through_rest()
    expect_for_sale(shop, parent, 10)


@case
def variant_added_and_deleted(shop):
    parent, _ = configurable(shop)
    cheaper = shop.create("gloss", price=6, **HIDDEN, **{FILTER: "Gloss"})
    yield Round.CREATE
    shop.look(parent)

    shop.change(parent, configurable_variations=variation(cheaper, "Gloss"))
    yield Round.CHANGE
    shop.expect_page(parent, price=6)
    shop.expect_listed({parent.name: 6})
    shop.expect_cart(parent, 6, **choices(shop, parent, "Gloss"))

    shop.changes.deleted.append(cheaper.sku)
    yield Round.CHANGE_BACK
    expect_for_sale(shop, parent, 10)


@case
def only_variant_disabled_and_enabled(shop):
    parent, child = configurable(shop)
    yield Round.CREATE
    shop.look(parent)

    shop.change(child, product_online=0)
    yield Round.CHANGE
    shop.expect_page(parent, in_stock=False)
    shop.expect_listed({})
    shop.expect_reasons(parent, "no_salable_child")

    shop.change(child, product_online=1)
    yield Round.CHANGE_BACK
    expect_for_sale(shop, parent, 10)


@case
def an_order_of_all_six_types(shop):
    link = f"group_title=Files,title=Manual,url={MANUAL},price=0"
    items = [
        shop.create("simple"),
        shop.create("virtual", product_type="virtual"),
        shop.create(
            "downloadable",
            product_type="downloadable",
            downloadable_links=link,
            links_purchased_separately=0,
        ),
        *(make(shop)[0] for make in (configurable, bundle, grouped)),
    ]
    yield Round.CREATE
    shop.expect_listed({item.name: 10 for item in items})

    cart = shop.cart()
    for item in items:
        shop.expect_page(item, in_stock=True, price=10)
        cart.add(item.sku, **choices(shop, item))
    lines = shop.magento.sql(
        "SELECT product_type, row_total FROM {sales_order_item}"
        " WHERE order_id = ? AND parent_item_id IS NULL",
        cart.order(),
    )
    shop.expect("the order", dict(lines), {item.sku.rpartition("-")[2]: 10 for item in items})


@case
def titles_of_a_bundle_option_and_a_download_in_one_store_view(shop):
    link = f"group_title=Files,title=Manual,url={MANUAL},price=1"
    download = shop.create(
        product_type="downloadable", downloadable_links=link, links_purchased_separately=1
    )
    kit, part = bundle(shop)
    yield Round.CREATE
    shop.look(download)
    shop.look(kit)

    store = shop.magento.sites[0].store
    shop.change(download, store_view_code=store, downloadable_links="title=Notice,price=4")
    shop.change(kit, store_view_code=store, bundle_values=f"name=Assise,sku={part.sku}")
    yield Round.CHANGE
    shop.expect("the download's title", "Notice" in shop.expect_page(download).text, True)
    shop.expect("the option's title", "Assise" in shop.expect_page(kit).text, True)
    statement = "SELECT link_id FROM {downloadable_link} WHERE product_id = ?"
    [link_ids] = shop.magento.sql(statement, shop.product_id(download))
    shop.expect_cart(download, 14, downloadable_option={"downloadable_links": link_ids})
