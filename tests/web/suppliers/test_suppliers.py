from playwright.sync_api import expect

from skuway.hub.intake.feeds.store import find_feed
from tests.support.browser import accessibility_faults

SHEET = "Réf;Désignation;Tarif;<b>Notes</b>\nA;Canapé;12,50;x\n".encode()


def add(client, name="acme", sheet=SHEET):
    return client.post("/api/suppliers", data={"name": name}, files={"sample": ("a.csv", sheet)})


def test_a_supplier_is_added_changed_extended_and_removed(each_tenant, make_client):
    client = make_client(each_tenant, "editor")
    supplier = add(client).json()
    assert add(client).status_code == 409

    supplier["layout"]["columns"][2]["field"] = "price"
    assert client.put("/api/suppliers/acme", json=supplier).status_code == 200
    client.post("/api/suppliers/acme/columns", files={"sample": ("b.csv", b"Ref;Prix;Poids\n")})

    (saved,) = client.get("/api/suppliers").json()
    fields = [column.get("field") for column in saved["layout"]["columns"]]
    assert fields == ["sku", "name", "price", None, None, None, "weight"]

    assert client.delete("/api/suppliers/acme").status_code == 204
    assert client.get("/api/suppliers/acme").status_code == 404


def test_a_sample_that_cannot_be_read_adds_no_supplier(client):
    assert add(client, sheet=b"").json()["code"] == "empty_file"
    assert client.get("/api/suppliers").json() == []


def test_a_tenant_sees_only_its_own_suppliers(make_installation, make_client):
    installation = make_installation("[tenants.other]\n")
    add(make_client(installation.tenant(), "editor"))

    other = make_client(installation.tenant("other"), "editor")
    assert other.get("/api/suppliers").json() == []
    assert other.delete("/api/suppliers/acme").status_code == 404


def test_a_program_that_knows_no_rules_keeps_them(client):
    layout = add(client).json()["layout"]
    client.put("/api/suppliers/acme", json={"layout": layout, "rules": {"missing": "disable"}})

    saved = client.put("/api/suppliers/acme", json={"layout": layout}).json()

    assert saved["rules"]["missing"] == "disable"


def test_a_supplier_is_saved_with_its_feed_or_not_at_all(client):
    body = {"layout": {}, "feed": {"url": "https://example.com/a.csv", "schedule": "often"}}

    assert client.put("/api/suppliers/acme", json=body).json()["code"] == "bad_schedule"
    assert client.get("/api/suppliers").json() == []

    add(client)
    assert client.put("/api/suppliers/acme?only_new=true", json={"layout": {}}).status_code == 409


def test_someone_changes_a_mapping_and_sees_what_a_file_would_change(open_page, tenant, client):
    supplier = add(client).json()
    supplier["layout"]["columns"][3]["field"] = "additional_attributes"
    supplier["layout"]["formulas"] = {"weight": "2", "cost": "[weight] * 3", "name@fr": "[Réf]"}
    supplier["rules"] |= {"write": {"name@fr": "always"}, "priority": 0}
    assert client.put("/api/suppliers/acme", json=supplier).status_code == 200
    page = open_page(tenant, "editor")
    page.goto("/suppliers")
    assert accessibility_faults(page) == []
    page.get_by_role("link", name="acme").click()

    expect(page.get_by_role("rowheader", name="<b>Notes</b>")).to_be_visible()
    page.get_by_label("Field for Tarif").select_option("name")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text('2 columns are mapped to "name"')

    page.get_by_label("Field for Tarif").select_option("price")
    with page.expect_event("load"):
        page.get_by_role("button", name="Save", exact=True).click()
    supplier["layout"]["columns"][2]["field"] = "price"
    saved = client.get("/api/suppliers/acme").json()
    assert (saved, list(saved["layout"]["formulas"])) == (supplier, ["weight", "cost", "name@fr"])
    assert accessibility_faults(page) == []

    file = {"name": "tarif.csv", "mimeType": "text/csv", "buffer": SHEET.replace(b";x", b";")}
    page.get_by_role("button", name="Upload a file").click()
    page.get_by_label("The supplier's file").set_input_files(file)
    page.get_by_role("button", name="See what would change").click()
    page.wait_for_url("**/jobs/*")
    expect(page.get_by_role("main")).to_contain_text("Canapé")


def test_editing_the_path_of_a_shown_url_keeps_its_masked_secrets(client, tenant):
    add(client)
    route = "/api/suppliers/acme/feed"
    shown = client.patch(route, json={"url": "https://t0ken@example.com/a.csv?key=s3cret"}).json()

    client.patch(route, json={"url": shown["url"].replace("a.csv", "b.csv")})

    access = find_feed(tenant, "acme").settings.access
    assert (access.url, access.user) == ("https://example.com/b.csv?key=s3cret", "t0ken")
