from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.bulk_api import new_item

CHAIR = b"sku,name,price,attribute_set_code,product_type\nA,Chair,10,Default,simple\n"


def test_a_request_shows_its_refused_items_and_offers_its_two_files(make_api, open_page):
    api = make_api(threshold=1)
    uuid = api.send(new_item("GOOD"), new_item("<b>BAD</b>", attribute_set_id=999))
    api.beat()
    page = open_page(api.tenant, "viewer", worker=False)

    page.goto("/bulk-requests")
    assert accessibility_faults(page) == []
    page.get_by_role("link", name=uuid[:8]).click()
    page.get_by_role("link", name="Refused 1").click()

    expect(page.get_by_role("rowheader")).to_have_text(["<b>BAD</b>"])
    expect(page.get_by_role("row").last).to_contain_text("999")
    expect(page.get_by_role("link", name="existing.csv")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="new.csv").click()
    assert b"GOOD" in download.value.path().read_bytes()
    assert accessibility_faults(page) == []


def test_an_items_result_is_in_the_singular_in_french(api, open_page):
    uuid = api.send(new_item("GOOD"), new_item("BAD", attribute_set_id=999))
    api.beat()
    page = open_page(api.tenant, "viewer", language="fr", worker=False)

    page.goto(f"/bulk-requests/{uuid}")

    expect(page.locator(".item-result").first).to_have_text("Produit créé")
    expect(page.get_by_role("cell", name="Refusé", exact=True)).to_be_visible()
    expect(page.locator(".item-result").last).to_contain_text("Jeu d’attributs —")


def test_an_editor_uploads_a_file_and_steers_its_pipeline_in_french(api, open_page):
    page = open_page(api.tenant, language="fr", worker=False)
    state = page.locator("h1 .state")

    page.goto("/pipelines")
    page.get_by_role("button", name="Ajouter des fichiers").click()
    file = {"name": "chaises.csv", "mimeType": "text/csv", "buffer": CHAIR}
    page.get_by_label("Fichiers CSV").set_input_files(file)
    page.get_by_role("button", name="Ajouter", exact=True).click()
    expect(page.get_by_role("link", name="chaises.csv")).to_be_visible()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Lancer le pipeline").click()

    page.get_by_role("button", name="Mettre en pause").click()
    expect(state).to_have_text("En pause")
    page.get_by_role("button", name="Reprendre").click()
    expect(state).to_have_text("À venir")
    page.get_by_role("button", name="Annuler l’import").click()
    page.get_by_role("dialog").get_by_role("button", name="Annuler l’import").click()
    expect(page.locator(".step").last).to_contain_text("Annulé")
    expect(state).to_have_text("Arrêt en cours")
    expect(page.locator("[data-api$=retry]")).to_have_count(0)
    api.beat()
    page.locator("[data-api$=retry]").click()
    expect(state).to_have_text("À venir")
    api.beat()

    expect(page.get_by_role("log", name="Produits")).to_contain_text("Créés : 1.")
    assert api.skus() == ["A"]
    assert accessibility_faults(page) == []


def test_a_viewer_is_offered_no_command_and_a_job_leads_to_its_page(api, make_client):
    api.start({"chairs.csv": CHAIR.decode()})
    uuid = api.send(new_item("A"))
    viewer = make_client(api.tenant, "viewer")

    for path in ("/pipelines", "/pipelines/1", f"/bulk-requests/{uuid}"):
        assert 'data-api="POST' in api.client.get(path).text
        assert 'data-api="POST' not in viewer.get(path).text
    leads = [viewer.get(f"/jobs/{job}/bulk").headers["location"] for job in (1, 2)]
    assert leads == ["/pipelines/1", f"/bulk-requests/{uuid}"]


def test_only_an_upload_that_waits_can_be_removed(api):
    api.start({"started.csv": "sku\n"})
    api.client.post("/api/pipeline-uploads", files={"files": ("waiting.csv", b"sku\n")})

    replies = [api.client.delete(f"/api/pipeline-uploads/{id_}").status_code for id_ in (1, 2)]

    assert replies == [422, 204]
    assert [one["name"] for one in api.client.get("/api/pipeline-uploads").json()] == [
        "started.csv"
    ]


def test_a_second_tab_starts_no_empty_pipeline_and_no_file_that_it_has_not_shown(api):
    def add(name):
        (upload,) = api.client.post("/api/pipeline-uploads", files={"files": (name, CHAIR)}).json()
        return upload["id"]

    def start(*ids):
        return api.client.post("/api/pipelines", json={"uploads": ids})

    first, second = add("a.csv"), add("b.csv")

    assert start(first).json()["code"] == "other_uploads"
    assert start(first, second).status_code == 202
    assert start(first, second).json()["code"] == "no_uploads"
    assert len(api.client.get("/api/pipelines").json()) == 1
    assert len(api.client.get("/api/jobs").json()) == 1


def test_an_item_has_one_number_on_the_requests_page_and_on_its_jobs(api):
    uuid = api.send(new_item("GOOD"), new_item("BAD", attribute_set_id=999))
    api.beat()

    assert 'data-label="Item">2<' in api.client.get(f"/bulk-requests/{uuid}?status=3").text
    assert "Item 2" in api.client.get("/jobs/1").text
