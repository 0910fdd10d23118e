from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.hub import only, sofa
from tests.web.clicks import confirm


def hold_prices(site, skus):
    site.send(*map(sofa, skus))
    site.send(*(only(sku, price=1) for sku in skus), name="cheap.json")


def test_an_editor_decides_on_held_prices_singly_and_together(shop_site, shop, open_page):
    hold_prices(shop_site, ["A", "B", "C", "<D>"])
    page = open_page(shop_site.tenant, language="fr", worker=False)

    page.goto("/")
    page.get_by_role("link", name="4 prix sont retenus").click()
    row = page.get_by_role("row").filter(has_text="Sofa A")
    expect(row).to_contain_text("Prix 100,00 1,00 Forte baisse cheap.json · Élément 1")
    assert accessibility_faults(page) == []
    row.get_by_role("button", name="Rejeter").click()
    expect(page.get_by_text("1 valeur est rejetée.")).to_be_visible()

    page.get_by_label("Sélectionner cette page").check()
    page.get_by_label("Sélectionner C · Prix").uncheck()
    confirm(page, "Approuver la sélection")
    expect(page.get_by_text("2 valeurs sont en route")).to_be_visible()
    expect(page.get_by_role("rowheader")).to_have_text(["C Sofa C"])

    shop_site.beat()
    assert shop.field("price") == {"A": 100, "B": 1, "C": 100, "<D>": 1}


def test_all_reaches_past_the_page_but_not_to_a_value_that_came_later(site, open_page, make_client):
    site.send(sofa("LATE"))
    hold_prices(site, [f"S{number}" for number in range(51)])
    page = open_page(site.tenant, worker=False)
    page.goto("/held-values")

    page.get_by_label("Select all 51").check()
    site.send(only("LATE", price=0), name="late.json")
    confirm(page, "Reject the selection")

    expect(page.get_by_text("51 values are rejected.")).to_be_visible()
    listed = make_client(site.tenant).get("/api/held-values").json()
    assert [one["sku"] for one in listed["held_values"]] == ["LATE"]


def test_the_api_takes_skus_and_decides_on_all_only_if_told_to(site, make_client):
    hold_prices(site, ["A", "B"])
    client = make_client(site.tenant)

    for body in ({}, {"ids": []}, {"up_to": 9}):
        assert client.post("/api/held-values/approve", json=body).status_code == 422
    assert client.post("/api/held-values/approve", json={"skus": ["a"]}).json()["count"] == 1
    site.beat()

    assert (site.value("price", "A"), site.value("price", "B")) == (1, 100)
    (held,) = client.get("/api/held-values").json()["held_values"]
    assert (held["sku"], held["field"], held["current"], held["proposed"]) == ("B", "price", 100, 1)
