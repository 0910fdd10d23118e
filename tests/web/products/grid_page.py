"""Working the products grid in a browser."""

from playwright.sync_api import expect


def open_grid(open_page, tenant, query="", **options):
    page = open_page(tenant, **options)
    page.goto(f"/products{query}")
    expect(page.locator("#grid")).not_to_have_attribute("aria-busy", "true")
    return page


def cell(page, sku, code):
    row = page.get_by_role("row").filter(has=page.get_by_role("link", name=sku, exact=True))
    return row.locator(f"[data-code='{code}']")


def type_in(page, sku, code, text):
    cell(page, sku, code).click()
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


def save(page, label="Save"):
    """Return the rows that were sent."""
    with page.expect_request("**/api/bulk-update-products-excel") as sent:
        page.get_by_role("button", name=label, exact=True).click()
    return sent.value.post_data_json["products"]
