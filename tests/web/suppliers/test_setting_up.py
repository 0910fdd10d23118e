"""From nothing to right products in the shop, in the browser."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.installations import wait_until
from tests.support.suppliers import EAN_ATTRIBUTES, add_own_products, import_into_shop, stock_of

STOCK = """<stock>
<article><gtin>0012345678905</gtin><qty>&gt;10</qty></article>
<article><gtin>04006381333931</gtin><qty>rupture</qty></article>
%s</stock>"""
UNKNOWN = "<article><gtin>2000000000015</gtin><qty>4</qty></article>"

PRICE_LIST = [
    ["Tarif professionnel"],
    [],
    ["Réf", "Modèle", "Désignation", "Coloris", "Prix d'achat HT", "Largeur (mm)", "Quantité"],
    ["ST-R", "ST", "Tabouret <b>rouge</b>", "Rouge", "21,50 €", 360, 4],
    ["ST-B", "ST", "Tabouret bleu", "Bleu", 24, 385, 2],
    ["LA", None, "Lampe", None, "sur devis", 120, 1],
]


@pytest.fixture
def site(make_site):
    site = make_site('[feeds]\nallowed_hosts = ["127.0.0.1"]\n')
    import_into_shop(site, EAN_ATTRIBUTES, "attributes.csv")
    return site


def add_formula(page, field, formula):
    page.get_by_role("button", name="Ajouter une formule").click()
    page.get_by_label("Champ à calculer").last.select_option(field)
    page.get_by_label("Formule", exact=True).last.fill(formula)


def test_a_stock_feed_by_ean_at_a_url(open_page, site, image_server):
    add_own_products(site, "BAG,Bag,12345678905", "PEN,Pen,4006381333931")
    url = image_server.serve("/stock.xml", (STOCK % UNKNOWN).encode())
    site.beat()
    page = open_page(site.tenant)
    page.goto("/suppliers")
    page.get_by_role("link", name="Add a supplier").click()
    page.get_by_label("Short name").fill("depot")
    page.get_by_label("URL of the feed").fill(url)
    page.get_by_text("Login, token or key").click()
    page.get_by_label("Bearer token").fill("s3cret")
    page.get_by_role("button", name="Read it").click()

    rows = page.locator("#preview-rows > li")
    expect(page.get_by_label("Find products by")).to_have_value("ean")
    expect(page.get_by_label("Formula", exact=True)).to_have_value("quantity([qty])")
    expect(rows).to_contain_text(["7 → 10", "7 → 0", "Passed over"])
    expect(rows.first).to_contain_text("Bag")
    assert accessibility_faults(page) == []

    page.get_by_label("Fetch it").select_option("0 * * * *")
    page.get_by_label("Products that it lacks").select_option("disable")
    page.get_by_role("button", name="Save and take in").click()
    expect(page.locator("#deliveries")).to_contain_text("Updated 2 Passed over 1")
    wait_until(lambda: stock_of(site, "PEN") == (0, False))
    assert stock_of(site, "BAG") == (10, True)
    assert image_server.headers["Authorization"] == "Bearer s3cret"
    assert "s3cret" not in page.content()
    expect(page.get_by_label("Fetch it")).to_have_value("0 * * * *")

    image_server.replies.clear()
    image_server.serve("/stock.xml", (STOCK % "").replace("4006381333931", "77").encode())
    page.get_by_role("button", name="Fetch now").click()
    page.get_by_role("link", name="1 missing").click()
    expect(page.get_by_text("PEN", exact=True)).to_be_visible()
    expect(page.get_by_text("BAG", exact=True)).to_have_count(0)
    wait_until(lambda: site.value("status", "PEN") == 2)

    page.goto("/products/PEN")
    expect(page.locator("#offers")).to_contain_text("Missing since")


def test_a_french_workbook_of_costs_millimetres_and_variants(open_page, site, write_workbook):
    page = open_page(site.tenant, language="fr")
    page.goto("/suppliers/_new")
    page.get_by_label("Nom court").fill("atelier")
    page.get_by_label("Ou l’un de ses fichiers").set_input_files(write_workbook(PRICE_LIST))

    rows = page.locator("#preview-rows > li")
    expect(page.get_by_label("Champ pour Prix d'achat HT")).to_have_value("cost")
    page.get_by_label("Champ pour Modèle").select_option("parent_sku")
    add_formula(page, "price", "ending([Prix d'achat HT] * 2,2; 0,90")
    expect(page.locator("#preview-problems .tone-bad")).to_be_visible()
    page.get_by_label("Formule", exact=True).fill("ending([Prix d'achat HT] * 2,2; 0,90)")
    add_formula(page, "width_cm", "[Largeur (mm)] / 10")
    add_formula(page, "color", 'lookup([Coloris]; "Rouge"; "Red"; "Bleu"; "Blue")')
    page.get_by_label("Valeur", exact=True).first.fill("Furniture")
    page.get_by_label("Préfixe de SKU").fill("AT-")

    expect(rows).to_contain_text(["AT-ST-R", "52,90", "n’est pas un nombre", "AT-ST"])
    expect(rows.first).to_contain_text("Tabouret <b>rouge</b>")
    assert site.product("AT-ST-R") is None
    page.get_by_role("button", name="Enregistrer et importer").click()
    page.wait_for_url("**/jobs/*")
    wait_until(lambda: site.in_shop("AT-ST"))

    codes = ("cost", "price", "width_cm")
    assert [[site.value(code, sku) for code in codes] for sku in ("AT-ST-R", "AT-ST-B")] == [
        [Decimal("21.5"), Decimal("47.9"), 36],
        [24, Decimal("52.9"), Decimal("38.5")],
    ]
    parent = site.in_shop("AT-ST").change
    assert {one.product for one in parent.variants.put} == {"AT-ST-R", "AT-ST-B"}
    assert [axis.attribute for axis in parent.axes.put] == ["color"]
    assert site.in_shop("AT-LA") is None
