from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.installations import wait_until


def settle(page, button):
    page.get_by_role("button", name=button).click()
    page.get_by_role("dialog").get_by_role("button", name=button).click()


def test_an_editor_publishes_one_product_and_takes_the_rest(drifted, open_page):
    page = open_page(drifted.tenant)
    page.goto("/drift")
    expect(page.get_by_role("row", name="<b>Rot")).to_be_visible()
    assert accessibility_faults(page) == []

    page.get_by_label("Select RED").check()
    settle(page, "Publish ours")
    wait_until(lambda: drifted.value("price", "RED") == 10)
    expect(page.get_by_label("Select RED")).to_have_count(0)

    page.get_by_label("Select this page").check()
    expect(page.get_by_text("Selected: 4")).to_be_visible()
    settle(page, "Take theirs")

    expect(page.get_by_text("No drift", exact=True)).to_be_visible()
    assert drifted.product("NEW").state == "live"


def test_a_viewer_filters_in_french_and_is_offered_no_choice(drifted, open_page):
    page = open_page(drifted.tenant, "viewer", language="fr", worker=False)
    page.goto("/drift")

    page.get_by_label("Type d’écart").select_option("missing_in_shop")

    expect(page.get_by_role("rowheader")).to_have_text(["SERVICE"])
    expect(page.get_by_role("checkbox")).to_have_count(0)
