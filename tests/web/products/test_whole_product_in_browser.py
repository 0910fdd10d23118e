"""A day's work of catalog staff, in a browser, judged by the rows of a shop on MariaDB."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.catalog_products import product, put
from tests.support.hub import sofa
from tests.support.installations import wait_until
from tests.web.products.grid_page import cell, open_grid, save, type_in


@pytest.fixture
def shop_url(mariadb_url):
    return mariadb_url


def arrives(shop, sku, **expected):
    def held():
        fields = shop.product(sku) or {}
        return {name: fields.get(name) for name in expected}

    try:
        wait_until(lambda: held() == expected, 30)
    finally:
        assert held() == expected


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def type_across(page, *texts):
    for text in texts:
        page.keyboard.type(text)
        page.keyboard.press("Tab")


def save_product(page):
    assert accessibility_faults(page) == []
    button(page, "Save").click()
    expect(page.locator("#edit-bar")).to_be_hidden()


def create(page, sku, type_name, **typed):
    page.goto("/products")
    button(page, "New product").click()
    page.locator("#new-type_id").select_option(type_name)
    for name, text in {"sku": sku, "name": f"Name {sku}", **typed}.items():
        page.locator(f"#new-{name}").fill(text)
    assert accessibility_faults(page) == []
    button(page, "Create the product").click()
    expect(page.locator("#field-name")).to_have_value(f"Name {sku}")


def preview_action(page, operation, value=None):
    button(page, "Bulk action").click()
    page.get_by_label("Action", exact=True).select_option(operation)
    if value is not None:
        page.locator("#bulk-value").fill(value)


def test_stock_and_translations_are_edited_side_by_side_in_the_grid(store, shop, open_page):
    put(store.tenant, product("A", "Alba", categories=[8]), product("B", "Bruno", categories=[3]))
    store.beat()
    columns = "name,qty,qty:paris,price@fr,price@en,publication"
    page = open_grid(open_page, store.tenant, f"?columns={columns}", width=1700)
    expect(cell(page, "A", "publication")).to_contain_text("Not for saleout of stock")

    button(page, "Columns").click()
    page.get_by_role("checkbox", name="Name (Deutsch)").check()
    page.keyboard.press("Escape")
    for code, text in {"name@de": "Couch", "qty": "5", "qty:paris": "2"}.items():
        type_in(page, "A", code, text)
    type_in(page, "B", "price@fr", "10")
    type_in(page, "B", "price@en", "20")
    assert accessibility_faults(page) == []
    save(page)

    expect(cell(page, "A", "publication")).to_contain_text("Live")
    arrives(shop, "A", name="Alba", sources=[("default", 5, 1), ("paris", 2, 1)], is_in_stock=1)
    assert shop.product("A")["name@de"] == "Couch"
    cell(page, "B", "price@en").click()
    expect(page.locator("#remark")).to_contain_text("Two values are given")

    button(page, "Filter").click()
    page.locator("#filter-field").select_option("category_ids")
    page.locator("#filter-value").select_option("Sale")
    button(page, "Add the filter").click()
    expect(page.locator("[data-code=sku]")).to_have_text(["A"])


def test_a_sale_goes_to_all_but_an_unticked_product(store, shop, open_page):
    put(store.tenant, *(product(f"S{number:03}") for number in range(105)))
    store.beat()
    page = open_grid(open_page, store.tenant)
    expect(page.locator("#count")).to_have_text("105 products")

    page.get_by_label("Select all matching products").check()
    page.get_by_label("Select S001", exact=True).click()
    expect(page.locator("#count")).to_have_text("105 products · 104 selected")

    preview_action(page, "clear")
    expect(page.locator("#bulk-field [value=visibility]")).to_have_count(0)
    page.get_by_label("Action", exact=True).select_option("start_sale")
    page.get_by_label("Percentage").fill("-10%")
    page.get_by_label("Round to the ending").fill("0,99")
    page.get_by_label("Last day").fill("2040-01-31")
    assert accessibility_faults(page) == []
    button(page, "Preview").click()
    page.get_by_label("Do it later").fill("2039-12-24T08:00")
    button(page, "Schedule for 104 products").click()
    page.get_by_text("1 scheduled bulk action").click()
    expect(page.locator("#scheduled li")).to_contain_text("Start a sale-10 % · 104 products")
    assert accessibility_faults(page) == []
    page.locator("#scheduled").get_by_role("button", name="Cancel").click()
    button(page, "Cancel the action").click()
    expect(page.locator("#scheduled")).to_be_hidden()

    preview_action(page, "start_sale", "-10")
    button(page, "Preview").click()
    button(page, "Apply to 104 products").click()

    arrives(shop, "S104", special_price=Decimal("89.99"))
    assert [sku for sku, price in shop.field("special_price").items() if not price] == ["S001"]


def test_a_product_gets_stock_prices_taxes_and_options_and_is_copied(store, shop, open_page):
    page = open_page(store.tenant)
    create(page, "..", "Simple", price="100", qty="3")
    expect(page.get_by_label("URL Key")).to_have_value("name")

    button(page, "More").click()
    button(page, "Change the attribute set").click()
    page.locator("#new-set").select_option("Furniture")
    assert accessibility_faults(page) == []
    button(page, "Change the set").click()
    expect(page.get_by_label("Designer")).to_be_visible()

    page.get_by_label("Backorders").select_option("Allowed")
    page.get_by_role("tab", name="Prices").click()
    button(page, "Add a tier price").click()
    page.get_by_label("Tier prices, row 1: Or discount").fill("10%")
    button(page, "Add an amount").click()
    page.get_by_label("row 1: Country").select_option("FR")
    page.get_by_label("row 1: Amount").fill("1,50 €")
    assert accessibility_faults(page) == []

    page.get_by_role("tab", name="Options").click()
    button(page, "Add a custom option").click()
    page.keyboard.type("Legs")
    button(page, "Add a choice").click()
    type_across(page, "Oak", "12")
    button(page, "Save").click()
    expect(page.get_by_label("row 1: From quantity")).to_be_focused()
    page.keyboard.type("5")
    save_product(page)

    made = {
        "attribute_set_id": 9,
        "backorders": 1,
        "tier_prices": [(0, 1, 0, 5, 0, 10)],
        "custom_options": [("Legs", "drop_down", 1, None, "Oak", 12)],
    }
    arrives(shop, "..", qty=3, **made)

    page.goto("/products/..%20?store=de")
    page.get_by_role("tab", name="Options").click()
    page.get_by_label("Choices, row 1: Title (Deutsch)").fill("Eiche")
    save_product(page)
    titles = "SELECT store_id, title FROM catalog_product_option_type_title ORDER BY 1"
    wait_until(lambda: shop.run(titles) == [(0, "Oak"), (3, "Eiche")])
    del made["custom_options"]

    button(page, "More").click()
    button(page, "Duplicate the product").click()
    page.get_by_label("The copy’s SKU").fill("COPY")
    button(page, "Duplicate").click()
    expect(page.get_by_text("SKU COPY")).to_be_visible()
    arrives(
        shop, "COPY", qty=0, status=2, custom_options=shop.product("..")["custom_options"], **made
    )
    assert shop.run("SELECT country, value FROM weee_tax") == [("FR", Decimal("1.5"))] * 2

    product_id = shop.id_of("COPY")
    button(page, "More").click()
    button(page, "Change the SKU").click()
    page.get_by_label("New SKU").fill("BO/2")
    button(page, "Rename").click()
    expect(page.get_by_text("SKU BO/2", exact=True)).to_be_visible()
    assert shop.id_of("BO/2") == product_id


def test_a_configurable_a_bundle_and_a_download_are_made_from_nothing(store, shop, open_page):
    page = open_page(store.tenant)
    create(page, "P", "Configurable")
    page.get_by_role("tab", name="Linked products").click()
    button(page, "Make variants").click()
    dialog = page.get_by_role("dialog")
    for colour in ("Red", "Blue"):
        dialog.get_by_label(colour, exact=True).check()
    dialog.get_by_label("Price of each").fill("50")
    dialog.get_by_label("Quantity of each").fill("2")
    assert accessibility_faults(page) == []
    button(page, "Make the variants").click()
    expect(page.get_by_role("link", name="Name P - Blue")).to_be_visible()
    arrives(shop, "P", axes=["color"], variants=["P-Blue", "P-Red"], is_in_stock=1)

    page.goto("/products/P-Red")
    page.get_by_label("Color").select_option("Blue")
    save_product(page)
    expect(page.locator("#toasts")).to_contain_text("have the same options")

    create(page, "SET", "Bundle")
    page.get_by_role("tab", name="Options").click()
    button(page, "Add a bundle option").click()
    page.keyboard.type("Seat")
    button(page, "Add a product").click()
    type_across(page, "P-Blue", "2")
    save_product(page)
    arrives(shop, "SET", bundle=[("Seat", "select", 1, "P-Blue", 2, 0, 0, 0)])

    create(page, "PLAN", "Downloadable", price="5")
    page.get_by_role("tab", name="Options").click()
    button(page, "Add a download").click()
    type_across(page, "Plan", "https://files.example/plan.pdf", "2")
    save_product(page)
    arrives(shop, "PLAN", download_links=[("Plan", "https://files.example/plan.pdf", 2, 0)])


def test_a_suggestion_is_accepted_and_a_restore_meets_a_colleague(store, shop, staff, open_page):
    store.send(sofa("A", {"designer": "Bo"}))
    staff.edit("A", name="Ours", designer="Eva")
    store.send(sofa("A", {"designer": "Liv"}, name="Theirs", price=120), name="later.json")
    page = open_grid(open_page, store.tenant, "?filter=has_suggestions=1")
    page.get_by_role("link", name="A", exact=True).click()

    expect(page.locator("#suggestions li")).to_have_count(2)
    assert accessibility_faults(page) == []
    button(page, "Accept: Name").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Theirs")
    button(page, "Dismiss: Designer").click()
    expect(page.locator("#suggestions")).to_be_hidden()
    arrives(shop, "A", name="Theirs", designer="Eva")

    page.get_by_role("tab", name="History").click()
    expect(page.locator("#history")).to_contain_text("Changed in Magento")
    page.locator(".versions > li").last.get_by_role("button", name="Restore").click()
    staff.edit("A", price=130)
    page.get_by_role("dialog").get_by_role("button", name="Restore").click()
    page.get_by_role("radio", name="€130.00 Magento").check()
    button(page, "Keep the chosen values").click()

    expect(page.get_by_role("heading", level=1)).to_have_text("Sofa A")
    arrives(shop, "A", name="Sofa A", designer="Bo", price=130)
