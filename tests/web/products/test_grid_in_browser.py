from decimal import Decimal

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from skuway.product.change import ProductChange
from tests.support.browser import accessibility_faults
from tests.support.catalog_products import held, in_shop, product, put
from tests.support.installations import run_due_work
from tests.web.products.grid_page import cell, open_grid, paste, save, type_in

MARKUP = '<img src=x onerror="document.title=1"><b>Bold</b></script>'


@pytest.fixture
def sofas(tenant):
    changes = [product("A", "Alba", 100), product("B", "Bruno", 200), product("C", "Cleo", 300)]
    put(tenant, *(replace(change, stock={"qty": 5}) for change in changes))
    run_due_work(tenant)
    return tenant


def test_modifier_then_active_then_enregistrer_disables_the_product_in_the_shop(sofas, open_page):
    page = open_grid(open_page, sofas, language="fr")
    assert accessibility_faults(page) == []

    expect(page.locator("[data-code=qty]")).to_have_text(["5"] * 3)
    page.get_by_label("Sélectionner B", exact=True).click()
    page.get_by_role("button", name="Modifier", exact=True).click()
    expect(page.locator("[data-code=sku]")).to_have_text(["B"])
    expect(page.get_by_role("columnheader", name="Activé", exact=True)).to_be_visible()
    cell(page, "B", "status").locator(".toggle").click()
    assert accessibility_faults(page) == []

    assert save(page, "Enregistrer") == [{"sku": "B", "version": 1, "is_enabled": False}]
    expect(page.get_by_text("1 produit enregistré.")).to_be_visible()
    expect(cell(page, "B", "publication")).to_have_text("Pas en ventedésactivé")
    assert [in_shop(sofas, sku, "status") for sku in "ABC"] == [1, 2, 1]


def test_a_range_from_excel_is_pasted_with_its_quoted_cells(sofas, open_page):
    page = open_grid(open_page, sofas, "?columns=name,description,price,color", language="fr")

    cell(page, "A", "name").click()
    paste(
        page,
        'Sofa 32" wide\t"Two lines,\nwith ""quotes""\tand a tab"\t1\u202f299,50 €\tred\r\n'
        "Bruno\t\t200,00\tBlue\r\n",
    )

    assert save(page, "Enregistrer") == [
        {
            "sku": "A",
            "version": 1,
            "values": {
                "name": 'Sofa 32" wide',
                "description": 'Two lines,\nwith "quotes"\tand a tab',
                "price": 1299.5,
                "color": 4,
            },
        },
        {"sku": "B", "version": 1, "values": {"color": 5}},
    ]
    expect(page.get_by_text("2 produits enregistrés.")).to_be_visible()
    assert held(sofas, "A")["price"] == Decimal("1299.5")


def test_a_pasted_cell_that_cannot_be_read_keeps_its_row_back(sofas, open_page):
    page = open_grid(open_page, sofas)

    cell(page, "A", "price").click()
    paste(page, "cheap\n5\n")
    expect(page.locator("#remark")).to_have_text("“cheap” is not a number.")

    assert save(page) == [{"sku": "B", "version": 1, "values": {"price": 5}}]
    expect(page.locator("#edit-count")).to_have_text("1 unsaved change · 1 to correct")

    cell(page, "A", "sku").click(position={"x": 120, "y": 20})
    paste(page, "C\tCleo two\nA\tAlba two\n")
    expect(page.get_by_text("Nothing was pasted")).to_be_visible()


def test_the_keyboard_alone_edits_fills_down_undoes_and_saves(sofas, open_page):
    page = open_grid(open_page, sofas)
    prices = page.locator("[data-code=price]")

    keys = "/ ArrowDown ArrowRight ArrowRight 7 Enter ArrowUp Shift+Control+ArrowDown Control+d"
    for key in keys.split():
        page.keyboard.press(key)
    expect(prices).to_have_text(["€7.00"] * 3)

    page.keyboard.press("Control+z")
    expect(prices).to_have_text(["€7.00", "€200.00", "€300.00"])
    for key in ("Control+y", "Control+s"):
        page.keyboard.press(key)
    expect(page.get_by_text("3 products saved.")).to_be_visible()
    assert [held(sofas, sku)["price"] for sku in "ABC"] == [7, 7, 7]

    page.keyboard.press("Shift+Tab")
    expect(page.locator("#sheet")).not_to_be_focused()


def test_unsaved_edits_outlive_a_search_and_warn_before_leaving(sofas, open_page):
    page = open_grid(open_page, sofas, worker=False)
    type_in(page, "A", "name", "Renamed")

    page.get_by_label("Search by SKU or name").fill("cleo")
    expect(page.locator("[data-code=sku]")).to_have_text(["C"])
    page.go_back()
    expect(cell(page, "A", "name")).to_have_text("Renamed")

    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


def test_two_editors_in_conflict_see_both_values_and_overwrite_neither(sofas, open_page):
    anna = open_grid(open_page, sofas, name="anna")
    ben = open_grid(open_page, sofas, name="ben")
    type_in(anna, "A", "price", "110")
    type_in(ben, "A", "price", "120")

    save(anna)
    expect(anna.get_by_text("1 product saved.")).to_be_visible()
    save(ben)

    dialog = ben.get_by_role("dialog", name="Someone else changed this meanwhile")
    expect(dialog.get_by_role("radio", name="€110.00 anna")).to_be_visible()
    assert accessibility_faults(ben) == []
    assert held(sofas, "A")["price"] == 110
    expect(cell(ben, "A", "price")).to_have_text("€120.00")

    dialog.get_by_role("radio", name="€120.00").check()
    dialog.get_by_role("button", name="Keep the chosen values").click()
    expect(ben.get_by_text("1 product saved.")).to_be_visible()
    assert held(sofas, "A")["price"] == 120


def test_a_product_that_the_shop_refuses_shows_why_and_is_live_once_fixed(sofas, open_page):
    page = open_grid(open_page, sofas, "?columns=name,url_key,publication")

    type_in(page, "B", "url_key", "alba")
    save(page)
    expect(cell(page, "B", "publication")).to_contain_text("Refused")
    expect(cell(page, "B", "publication")).to_contain_text("alba")
    assert in_shop(sofas, "B", "url_key") == "bruno"

    type_in(page, "B", "url_key", "bruno-two")
    save(page)
    expect(cell(page, "B", "publication")).to_contain_text("Live")
    assert in_shop(sofas, "B", "url_key") == "bruno-two"


def test_a_viewer_cannot_write(sofas, open_page, make_client):
    page = open_grid(open_page, sofas, role="viewer", worker=False)

    type_in(page, "A", "price", "5")
    paste(page, "6")
    cell(page, "A", "status").locator(".toggle").click()

    expect(cell(page, "A", "price")).to_have_text("€100.00")
    expect(page.locator(".is-edited, .cell-editor, #start-editing, #save")).to_have_count(0)
    page.goto("/products/A")
    expect(page.get_by_label("Name", exact=True)).to_be_disabled()

    rows = {"products": [{"sku": "A", "is_enabled": False}]}
    viewer = make_client(sofas, "viewer", login=True)
    assert viewer.post("/api/bulk-update-products-excel", json=rows).status_code == 403


def test_markup_in_a_name_stays_text_everywhere(tenant, open_page):
    put(tenant, product("<i>A</i>"), ProductChange("<i>A</i>", values={"admin": {"name": MARKUP}}))
    page = open_grid(open_page, tenant, "?filter=name~<b>Bold", worker=False)
    injected = page.locator("img[src=x], main b, main i:not(.bi)")

    expect(cell(page, "<i>A</i>", "name")).to_have_text(MARKUP)
    page.get_by_role("button", name="Bulk action").click()
    page.get_by_label("Action", exact=True).select_option("disable")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#bulk-sample")).to_contain_text(MARKUP)
    expect(injected).to_have_count(0)

    page.keyboard.press("Escape")
    page.get_by_role("link", name="<i>A</i>").click()
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("#history")).to_contain_text(MARKUP)
    expect(injected).to_have_count(0)


def test_the_view_is_in_the_address_and_can_be_saved(sofas, open_page):
    page = open_grid(open_page, sofas, language="fr", worker=False)
    skus = page.locator("[data-code=sku]")

    page.get_by_role("button", name="Filtrer").click()
    page.locator("#filter-field").select_option("price")
    page.locator("#filter-value").fill("199,5")
    assert accessibility_faults(page) == []
    page.keyboard.press("Enter")
    for _ in range(2):
        page.get_by_role("button", name="Prix", exact=True).click()
    page.get_by_label("Vue magasin", exact=True).select_option("de")
    page.get_by_role("button", name="Colonnes").click()
    page.get_by_label("Couleur").check()
    assert accessibility_faults(page) == []

    page.reload()
    expect(skus).to_have_text(["C", "B"])
    assert (
        "?filter=price%3E%3D199.5&store=de&sort=-price&columns=name,price,status,qty,color"
        in page.url
    )

    page.get_by_role("button", name="Vue personnalisée").click()
    page.get_by_role("button", name="Enregistrer cette vue…").click()
    page.keyboard.type("Chers\n")
    expect(page.locator("#view-name")).to_have_text("Chers")

    page.goto("/products")
    page.get_by_role("button", name="Tous les produits").click()
    page.get_by_role("button", name="Chers", exact=True).click()
    expect(skus).to_have_text(["C", "B"])


def test_a_bulk_action_shows_its_count_and_sample_before_it_runs(sofas, open_page):
    page = open_grid(open_page, sofas, "?filter=price>=150")

    page.get_by_role("button", name="Bulk action").click()
    page.get_by_label("Action", exact=True).select_option("change_by_percent")
    page.locator("#bulk-value").fill("-12,5")
    page.get_by_role("button", name="Preview").click()

    expect(page.locator("#bulk-sample ins")).to_have_text(["€175.00", "€262.50"])
    assert accessibility_faults(page) == []
    assert held(sofas, "B")["price"] == 200

    page.get_by_role("button", name="Apply to 2 products").click()
    expect(page.locator("[data-code=price]")).to_have_text(["€175.00", "€262.50"])
    assert held(sofas, "A")["price"] == 100


def test_further_pages_load_for_scrolling_and_for_a_long_paste(tenant, open_page):
    put(tenant, *(product(f"S{number:03}") for number in range(330)))
    page = open_grid(open_page, tenant, "?sort=sku&columns=name,price", worker=False)
    expect(page.locator("#count")).to_have_text("330 products")

    cell(page, "S000", "price").click()
    paste(page, "1\n" * 150)
    expect(page.locator("#edit-count")).to_have_text("150 unsaved changes")

    for last in ("S199", "S299"):
        with page.expect_response("**/api/products?*after=*"):
            page.keyboard.press("Control+ArrowDown")
        expect(cell(page, last, "price")).to_be_in_viewport()
        expect(page.get_by_role("link", name=f"S{int(last[1:]) + 1}")).to_be_attached()


def test_empty_and_failed_lists_say_what_to_do(tenant, open_page):
    page = open_grid(open_page, tenant, worker=False)
    expect(page.get_by_text("No products yet")).to_be_visible()
    assert accessibility_faults(page) == []

    page.get_by_label("Search by SKU or name").fill("nothing")
    expect(page.get_by_text("No product matches")).to_be_visible()

    page.goto("/products?filter=colour=Red")
    expect(page.locator("#load-error")).to_contain_text('There is no field "colour".')
    page.get_by_role("button", name="Show all products").click()
    expect(page.get_by_text("No products yet")).to_be_visible()
