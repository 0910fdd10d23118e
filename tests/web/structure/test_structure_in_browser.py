import re

from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.hub import sofa
from tests.web.structure.shop_rows import (
    CHAIRS,
    FURNITURE,
    RED,
    SALE,
    TABLES,
    category_values,
    children,
    option_labels,
    redirects,
    swatches,
)


def press(scope, name):
    """Press a button that writes, and wait for the page that follows."""
    with getattr(scope, "page", scope).expect_navigation():
        scope.get_by_role("button", name=name, exact=True).click()


def test_a_category_is_created_renamed_translated_moved_and_disabled(shop_site, shop, open_page):
    page = open_page(shop_site.tenant, worker=False)
    dialog, form = page.get_by_role("dialog"), page.locator("form[data-guarded]")
    page.goto(f"/categories/{FURNITURE}")

    page.get_by_role("button", name="Add a category").click()
    dialog.get_by_label("Name").fill("Chairs")
    dialog.get_by_role("button", name="Create").click()
    expect(dialog.get_by_role("alert")).to_contain_text("two categories named")
    assert accessibility_faults(page) == []
    dialog.get_by_label("Name").fill("<b>Beds")
    press(dialog, "Create")
    expect(page.get_by_role("heading", name="<b>Beds")).to_be_visible()
    assert children(shop, FURNITURE)[:2] == [CHAIRS, TABLES]

    page.get_by_role("link", name="Chairs", exact=True).click()
    form.get_by_label("Name").fill("Seats")
    form.get_by_label("URL key").fill("Seats")
    shop.run("UPDATE catalog_category_entity_int SET value = 0 WHERE entity_id = ?", CHAIRS)
    press(form, "Save")
    expect(form.get_by_label("URL key")).to_have_value("seats")
    # Another's edit of a field that was not touched here stays.
    assert category_values(shop, CHAIRS, "include_in_menu", "int") == {"admin": 0}
    form.get_by_label("Enabled").check()
    press(form, "Save")

    page.get_by_role("link", name="Deutsch").click()
    form.get_by_label("Name").fill("Stühle")
    form.get_by_label("Enabled").select_option("No")
    press(form, "Save")
    assert category_values(shop, CHAIRS, "name") == {
        "admin": "Seats",
        "fr": "Chaises",
        "de": "Stühle",
    }
    assert category_values(shop, CHAIRS, "is_active", "int") == {"admin": 1, "de": 0}

    page.get_by_role("button", name="Move…").click()
    dialog.get_by_label("Parent category").select_option(label="Default Category / Sale")
    press(dialog, "Move")
    press(page, "Move Seats up")
    expect(page.get_by_role("button", name="Move Seats up")).to_be_focused()
    assert children(shop, SALE)[0] == CHAIRS
    assert redirects(shop, "en") == {
        "furniture/chairs.html": "sale/seats.html",
        "furniture/seats.html": "sale/seats.html",
        "furniture/chairs/office-chairs.html": "sale/seats/office-chairs.html",
        "furniture/seats/office-chairs.html": "sale/seats/office-chairs.html",
    }

    page.get_by_role("link", name="Default values").click()
    expect(page.get_by_role("row", name="/furniture/chairs.html")).to_contain_text("/sale/seats")
    form.get_by_label("Enabled").uncheck()
    press(form, "Save")
    expect(page.locator(".tree-row", has_text="Seats")).to_contain_text("Disabled")
    assert category_values(shop, CHAIRS, "is_active", "int") == {"admin": 0, "de": 0}
    assert accessibility_faults(page) == []


def test_options_are_added_relabelled_coloured_ordered_and_deleted(shop_site, shop, open_page):
    shop_site.send(sofa("A", {"color": "Red"}))
    page = open_page(shop_site.tenant, worker=False)
    dialog = page.get_by_role("dialog")
    page.goto("/attributes")
    assert accessibility_faults(page) == []
    page.get_by_role("link", name=re.compile("^Colou?r")).click()

    page.get_by_role("button", name="Swatches…").click()
    dialog.get_by_label("Colour swatches").check()
    press(dialog, "Save")

    page.get_by_role("button", name="Edit Red").click()
    dialog.get_by_label("Default label").fill("Ruby")
    dialog.get_by_label("Label in Français").fill("Rubis")
    dialog.get_by_label("Colour").fill("#9B111E")
    assert accessibility_faults(page) == []
    press(dialog, "Save")
    assert swatches(shop, RED) == {"admin": (1, "#9b111e")}

    page.get_by_role("button", name="Add an option").click()
    dialog.get_by_label("Default label").fill("<i>Teal")
    dialog.get_by_label("Position").fill("2")
    press(dialog, "Save")
    press(page, "Move Black up")
    assert option_labels(shop, "color") == ["Ruby", "<i>Teal", "Blue", "Black", "Green"]

    expect(page.get_by_role("button", name="Delete Ruby")).to_be_disabled()
    page.get_by_role("button", name="Delete Blue").click()
    press(dialog, "Delete")
    page.get_by_role("button", name="Sort A to Z").click()
    press(dialog, "Sort A to Z")
    expect(page.get_by_role("rowheader")).to_have_text(["<i>Teal", "Black", "Green", "Ruby"])
    assert option_labels(shop, "color", "fr") == ["Noir", "Vert", "Rubis"]
    assert shop.product("A")["color"] == RED
    assert accessibility_faults(page) == []


def test_a_viewer_walks_the_tree_by_keyboard_on_a_phone_in_french(site, open_page):
    page = open_page(site.tenant, "viewer", language="fr", width=390, worker=False)
    links = page.get_by_role("navigation", name="Arborescence").get_by_role("link")
    page.goto("/categories")

    links.first.focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    expect(links.filter(has_text="Chairs")).to_be_focused()
    page.get_by_label("Chercher une catégorie").fill("OFFICE")
    expect(links).to_have_text(["Default Category", "Furniture", "Chairs", "Office Chairs"])
    links.last.press("Enter")
    expect(page.get_by_label("Clé d’URL")).to_be_disabled()

    for path in ("/categories", "/categories/5?store=fr", "/attributes", "/attributes/color"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        assert page.locator("#page [data-api], #page [data-open]").count() == 0
