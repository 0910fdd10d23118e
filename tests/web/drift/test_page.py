from playwright.sync_api import expect

from skuway.hub.follow.jobs import run_now, start_check
from skuway.magento.database.shop import open_shop
from tests.support.browser import accessibility_faults
from tests.support.hub import sofa
from tests.support.installations import wait_until
from tests.support.storefront_rows import listed_in_stock, run_indexers, strand
from tests.web.clicks import confirm


def test_an_editor_publishes_one_product_and_takes_the_rest(drifted, open_page):
    page = open_page(drifted.tenant)
    page.goto("/drift")
    expect(page.get_by_role("row", name="<b>Rot")).to_be_visible()
    assert accessibility_faults(page) == []

    page.get_by_label("Select RED").check()
    confirm(page, "Publish ours")
    wait_until(lambda: drifted.value("price", "RED") == 10)
    expect(page.get_by_label("Select RED")).to_have_count(0)

    page.get_by_label("Select this page").check()
    expect(page.get_by_text("Selected: 4")).to_be_visible()
    confirm(page, "Take theirs")

    expect(page.get_by_text("No drift", exact=True)).to_be_visible()
    assert drifted.product("NEW").state == "live"


def test_a_viewer_filters_in_french_and_is_offered_no_choice(drifted, open_page):
    page = open_page(drifted.tenant, "viewer", language="fr", worker=False)
    page.goto("/drift")

    page.get_by_label("Type d’écart").select_option("missing_in_shop")

    expect(page.get_by_role("rowheader")).to_have_text(["SERVICE"])
    expect(page.get_by_role("checkbox")).to_have_count(0)


def test_a_stranded_product_is_listed_and_put_back_on_sale(shop_site, open_page):
    shop_site.send(sofa("A", stock={"qty": 5}))
    with open_shop(shop_site.tenant.shop_url) as shop:
        run_indexers(shop)
        strand(shop, "A")
        run_now(shop_site.tenant, start_check(shop_site.tenant, "anna"))
        page = open_page(shop_site.tenant, worker=False)

        page.goto("/drift?kind=stranded")
        expect(page.get_by_role("row").last).to_contain_text("Shown as out of stock")
        page.get_by_label("Select A").check()
        with page.expect_navigation():
            confirm(page, "Publish ours")
        shop_site.beat()

        expect(page.get_by_text("No drift", exact=True)).to_be_visible()
        run_indexers(shop)
        assert "A" in listed_in_stock(shop)
