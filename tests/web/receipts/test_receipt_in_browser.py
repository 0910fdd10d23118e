from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.hub import logidav_file, only, sofa
from tests.web.clicks import confirm
from tests.web.upload.test_upload import dry_run

STOCK = {"qty": 3}


def upload(page, name, content, mode="add-update"):
    page.goto("/upload")
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.locator("[type=file]").set_input_files(file)
    page.locator("#mode").select_option(mode)
    page.locator("form .btn-primary").first.click()


def status_of(page, sku):
    row = page.locator("#rows tr", has=page.get_by_role("rowheader", name=sku, exact=True))
    return row.locator(".state")


def test_a_files_page_follows_its_rows_to_the_shop(shop_site, shop, open_page, make_client):
    shop_site.send(sofa("CHEAP", {"url_key": "taken"}, stock=STOCK))
    page, colleague = open_page(shop_site.tenant, language="fr"), make_client(shop_site.tenant)
    products = [
        sofa("NEW", stock=STOCK),
        only("CHEAP", price=1),
        sofa("MAUVE", {"color": "Mauve"}, stock=STOCK),
        sofa("RIVAL", {"url_key": "taken"}),
        sofa("EMPTY"),
    ]
    at_first = ["En ligne", "Retenu", "Attend une correspondance", "Refusé", "Pas en vente"]

    upload(page, "canapés.json", logidav_file(*products))
    expect(page.locator("#rows .state")).to_have_text(at_first)
    expect(page.get_by_role("row", name="Retenu pour approbation")).to_contain_text("Prix")
    assert accessibility_faults(page) == []
    assert list(shop.field("price")) == ["CHEAP"]

    page.get_by_role("button", name="Lancer l’import").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Terminée")
    expect(page.get_by_role("link", name="Approuver ou rejeter")).to_be_visible()
    expect(page.locator("#rows .state")).to_have_text(at_first)
    expect(page.locator("#rows tr", has_text="RIVAL")).to_contain_text("Élément 4")
    expect(page.locator("#rows tr", has_text="RIVAL")).not_to_contain_text("url_key —")
    expect(page.get_by_role("link", name="Chargement de la boutique")).to_be_visible()
    assert accessibility_faults(page) == []
    assert shop.field("price") == {"CHEAP": 100, "NEW": 100, "EMPTY": 100}

    mapping = {"kind": "option", "attribute": "color", "value": "Mauve", "target": "Red"}
    colleague.put("/api/mappings", json=mapping)
    colleague.post("/api/held-values/approve", json={"skus": ["CHEAP"]})
    expect(page.get_by_role("link", name="En ligne dans la boutique 3")).to_be_visible()
    assert shop.field("price") == {"CHEAP": 1, "NEW": 100, "EMPTY": 100, "MAUVE": 100}

    with page.expect_download() as download:
        page.get_by_role("link", name="Télécharger les lignes refusées").click()
    assert download.value.suggested_filename == "canapés-refused.json"

    address = page.url
    with page.expect_navigation():
        confirm(page, "Défaire cette tâche")
    page.goto(address)
    expect(status_of(page, "CHEAP")).to_have_text("Défait")
    assert shop.field("price")["CHEAP"] == 100


def test_one_upload_takes_categories_and_asks_before_it_deletes(shop_site, shop, open_page):
    shop_site.send(sofa("A"), sofa("B"))
    page = open_page(shop_site.tenant)
    named = "SELECT COUNT(*) FROM catalog_category_entity_varchar WHERE value = 'Garden Beds'"

    upload(page, "categories.csv", b"path,name\nDefault Category/Garden Beds,Garden Beds\n")
    expect(page.locator(".figure-card")).to_have_text("To create 1")
    assert shop.one(named) == 0
    page.get_by_role("button", name="Start the import").click()
    expect(page.locator(".figure-card")).to_have_text("Created 1")
    assert shop.one(named) == 1

    upload(page, "old.csv", b"sku\nA\n", mode="delete")
    page.get_by_role("button", name="Start the import").click()
    expect(page.get_by_role("dialog")).to_contain_text("To be deleted from the shop: 1.")
    page.get_by_role("dialog").get_by_role("button", name="Start the import").click()
    expect(page.get_by_role("link", name="Deleted from the shop 1")).to_be_visible()
    assert list(shop.field("price")) == ["B"]


def test_a_queued_file_names_the_job_that_it_waits_for(client, tenant):
    tried = [
        dry_run(client, tenant, name, "sku,name,price\nA,Sofa,1\n") for name in ("1.csv", "2.csv")
    ]
    first, second = (
        client.post(f"/api/dry-runs/{job['id']}/start").json()["job_id"] for job in tried
    )

    page = client.get(f"/jobs/{second}").text

    assert "It waits for an earlier job" in page
    assert f'<a href="/jobs/{first}">Take in 1.csv</a>' in page


def test_the_list_of_jobs_leaves_out_those_behind_a_file_unless_asked(site, make_client):
    site.send(sofa("A"))
    client = make_client(site.tenant)

    assert "Take in sofas.json" in client.get("/jobs").text
    assert "Export to Menzzo" not in client.get("/jobs").text
    assert "Export to Menzzo" in client.get("/jobs?publishing=1").text
