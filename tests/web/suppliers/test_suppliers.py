from playwright.sync_api import expect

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


def test_someone_maps_a_sample_and_sees_what_a_file_would_change(open_page, tenant):
    file = {"name": "tarif.csv", "mimeType": "text/csv", "buffer": SHEET}
    page = open_page(tenant, "editor")
    page.goto("/suppliers")
    page.get_by_role("button", name="Add a supplier").click()
    page.get_by_label("Short name").fill("acme")
    page.get_by_label("Sample file").set_input_files(file)
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Map its columns").click()

    expect(page.get_by_role("rowheader", name="<b>Notes</b>")).to_be_visible()
    page.get_by_label("Field for Tarif").select_option("name")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text('2 columns are mapped to "name"')

    page.get_by_label("Field for Tarif").select_option("price")
    page.get_by_role("button", name="Add a value").click()
    page.get_by_label("Field", exact=True).last.select_option("attribute_set_code")
    page.get_by_label("Value", exact=True).last.fill("Furniture")
    with page.expect_event("load"):
        page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Value", exact=True).first).to_have_value("Furniture")
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="Upload a file").click()
    page.get_by_label("The supplier's file").set_input_files(file)
    page.get_by_role("button", name="See what would change").click()
    expect(page.get_by_role("main")).to_contain_text("Canapé")
