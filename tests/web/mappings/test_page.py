from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.hub import sofa
from tests.support.installations import wait_until


def test_an_editor_maps_one_value_and_creates_another_and_both_products_go_live(site, open_page):
    site.send(sofa("A", {"color": "Dark red"}), sofa("B", {"color": "<b>'Mauve\"</b>"}))
    page = open_page(site.tenant, "editor", language="en")
    page.goto("/mappings")
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="Red", exact=True).click()
    page.get_by_role("dialog").get_by_role("button", name="Red").click()
    expect(page.get_by_role("button", name="Remove")).to_have_count(1)

    expect(page.get_by_role("rowheader", name="<b>'Mauve\"</b>")).to_be_visible()
    page.get_by_role("button", name="Create…").click()
    page.get_by_label("Name that customers see").fill("Mauve")
    page.get_by_role("button", name="Create", exact=True).click()

    expect(page.get_by_text("No product waits for a mapping")).to_be_visible()
    wait_until(lambda: [row["result"] for row in site.receipts()].count("created") == 2)
