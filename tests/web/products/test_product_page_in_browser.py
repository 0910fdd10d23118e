from decimal import Decimal

from playwright.sync_api import expect

from skuway.hub.catalog.rows import get_product
from skuway.product.change import ProductChange
from tests.support.browser import accessibility_faults
from tests.support.catalog_products import held, in_shop, product, put
from tests.support.image_server import image_bytes


def save(page):
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#edit-bar")).to_be_hidden()


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    assert accessibility_faults(page) == []


def test_a_product_is_created_completed_and_followed_into_the_shop(tenant, open_page):
    put(tenant, product("B", "Bruno table"))
    page = open_page(tenant)
    page.goto("/products")

    page.get_by_role("button", name="New product").click()
    page.keyboard.type("NEW/1")
    page.locator("#new-name").fill("Alba sofa")
    page.locator("#new-price").fill("10")
    page.locator("#new-attribute_set_id").select_option("Furniture")
    page.get_by_role("button", name="Create the product").click()

    page.locator("#field-price").fill("12,50")
    page.get_by_label("Enabled").select_option("Yes")
    page.get_by_label("Oak").check()
    assert accessibility_faults(page) == []

    page.get_by_role("tab", name="Images").click()
    page.locator("#image-files").set_input_files(
        [
            {"name": f"{colour}.png", "mimeType": "image/png", "buffer": image_bytes(colour, "PNG")}
            for colour in ("red", "blue")
        ]
    )
    second = page.locator(".gallery > li").nth(1)
    second.get_by_role("button", name="Thumbnail").click()
    second.get_by_role("button", name="Move earlier").click()
    assert accessibility_faults(page) == []

    open_tab(page, "Categories and websites")
    page.get_by_label("Sale", exact=True).check()
    open_tab(page, "Linked products")
    page.get_by_label("Up-sells: Search").fill("bruno")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Bruno table")).to_be_visible()
    save(page)

    steps = ["Edited by hand", "Edited by hand", "Sent to the shop", "Taken by the shop"]
    expect(page.locator("#trace li")).to_contain_text(steps)
    expect(page.locator("#in-shop")).to_have_attribute(
        "href", "https://sandbox.invalid/alba-sofa.html"
    )
    assert [in_shop(tenant, "NEW/1", code) for code in ("price", "status", "material")] == [
        Decimal("12.5"),
        1,
        [11],
    ]
    saved = get_product(tenant, "NEW/1").document
    images = sorted(saved.images.put, key=lambda one: one.position)
    assert [(one.source.rpartition("/")[2], one.roles) for one in images] == [
        ("blue.png", ["thumbnail"]),
        ("red.png", ["image", "small_image"]),
    ]
    assert (saved.categories.put[0].reference, saved.links["upsell"].put[0].sku) == (7, "B")


def test_a_store_view_gets_its_own_value_and_goes_back_to_the_default(tenant, open_page):
    put(tenant, product("A", "Sofa"))
    page = open_page(tenant, worker=False)
    page.goto("/products/A?store=de")

    page.get_by_label("Name", exact=True).fill("Couch")
    save(page)
    assert (held(tenant, "A")["name"], held(tenant, "A", "de")) == ("Sofa", {"name": "Couch"})

    page.get_by_role("button", name="Use the default value").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Sofa")
    save(page)
    assert held(tenant, "A", "de") == {"name": None}


def test_a_conflict_is_settled_and_a_version_restored(tenant, open_page):
    put(tenant, product("A", "Sofa", 100))
    page = open_page(tenant, worker=False)
    page.goto("/products/A")
    page.get_by_label("Name", exact=True).fill("Mine")
    page.get_by_label("Price", exact=True).fill("cheap")
    put(tenant, ProductChange("A", values={"admin": {"name": "Theirs"}}), who="anna")

    page.keyboard.press("Control+s")
    expect(page.get_by_text("“cheap” is not a number.")).to_be_visible()
    page.get_by_label("Price", exact=True).fill("5")
    page.keyboard.press("Control+s")
    page.get_by_role("radio", name="Theirs anna").check()
    page.get_by_role("button", name="Keep the chosen values").click()

    expect(page.get_by_label("Name", exact=True)).to_have_value("Theirs")
    assert (held(tenant, "A")["name"], held(tenant, "A")["price"]) == ("Theirs", 5)

    open_tab(page, "History")
    expect(page.locator(".versions > li").first).to_contain_text("Price€100.00€5.00")
    page.locator(".versions > li").last.get_by_role("button", name="Restore").click()
    page.get_by_role("dialog").get_by_role("button", name="Restore").click()

    expect(page.get_by_role("heading", level=1)).to_have_text("Sofa")
    assert held(tenant, "A")["price"] == 100
