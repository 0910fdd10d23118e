import httpx
from playwright.sync_api import expect

from tests.support.app_clients import PASSWORD, ensure_user
from tests.support.browser import accessibility_faults


def type_in(page, first, *others):
    """Fills a form from the field that has the focus, and sends it."""
    page.keyboard.type(first)
    for text in others:
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_someone_signs_in_by_keyboard_in_french_and_out_again(open_page, tenant):
    ensure_user(tenant, "viewer")
    page = open_page(tenant, None, worker=False)
    page.goto("/account")
    page.get_by_role("button", name="Français").click()
    expect(page.get_by_label("Nom d’utilisateur")).to_be_focused()
    assert accessibility_faults(page) == []

    type_in(page, "viewer", PASSWORD)

    expect(page.get_by_role("heading", name="Votre compte")).to_be_visible()
    expect(page.get_by_role("link", name="Utilisateurs et jetons")).to_have_count(0)
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="Se déconnecter").click()
    page.wait_for_url("/login")
    assert page.request.get("/api/me").status == 401


def test_an_admin_adds_a_user_and_makes_and_revokes_a_token(open_page, serve, tenant):
    page = open_page(tenant, "admin", worker=False)
    page.goto("/access")
    dialog = page.get_by_role("dialog")

    page.get_by_role("button", name="Add a user").click()
    type_in(page, "Admin", PASSWORD)
    expect(dialog.get_by_role("alert")).to_contain_text("The name admin is not available.")
    assert accessibility_faults(page) == []
    dialog.get_by_label("User name").fill("buyer")
    with page.expect_event("load"):
        page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="buyer Editor")).to_be_visible()
    expect(page.get_by_role("status")).to_have_text("The user can sign in.")

    page.get_by_role("button", name="Create a token").click()
    type_in(page, "erp")
    token = page.locator("#secrets").get_by_label("Token").input_value()
    program = httpx.Client(
        base_url=serve(tenant.installation), headers={"Authorization": f"Bearer {token}"}
    )
    with program:
        assert program.get("/api/me").json()["scopes"] == ["bulk", "read", "write"]

        with page.expect_event("load"):
            page.get_by_role("button", name="I have copied it").click()
        assert token not in page.content()
        page.get_by_role("button", name="Revoke").click()
        dialog.get_by_role("button", name="Revoke").click()
        expect(page.get_by_text("Revoked", exact=True)).to_be_visible()

        assert program.get("/api/me").status_code == 401
    assert accessibility_faults(page) == []


def test_the_api_reference_loads_nothing_from_elsewhere(open_page, serve, tenant):
    page = open_page(tenant, None, worker=False)
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    page.goto("/docs")
    page.get_by_text("/api/tokens", exact=True).first.click()

    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    assert [url for url in asked if not url.startswith(serve(tenant.installation))] == []
