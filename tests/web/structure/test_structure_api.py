import pytest

from skuway.hub.catalog.structure import stored_structure
from tests.support.hub import sofa
from tests.web.structure.shop_rows import (
    BLACK,
    BLUE,
    CHAIRS,
    FURNITURE,
    GREEN,
    OFFICE_CHAIRS,
    RED,
    SALE,
    TABLES,
    category_values,
    children,
    option_labels,
    redirects,
    swatches,
)

COLOR = "/api/attributes/color"


@pytest.fixture
def api(shop_site, make_client):
    return make_client(shop_site.tenant)


def refusal(reply):
    assert reply.status_code in (404, 422), reply.text
    return reply.json()["code"]


def test_a_category_edit_is_a_finished_job_and_the_hub_knows_it_at_once(api, shop_site, shop):
    values = {"admin": {"name": " Beds / Cots "}, "fr": {"name": "Lits", "url_key": "Lits"}}
    new = {"parent_id": FURNITURE, "position": 1, "values": values}
    made = api.post("/api/categories", json=new).json()

    assert children(shop, FURNITURE) == [made["id"], CHAIRS, TABLES]
    assert stored_structure(shop_site.tenant).category(made["id"]).path[-1] == "Beds / Cots"
    job = api.get(f"/api/jobs/{made['job_id']}").json()
    assert (job["state"], job["counts"]) == ("finished", {"created": 1})
    assert "Create the category Beds / Cots" in api.get(f"/jobs/{job['id']}").text
    names = [one["name"] for one in api.get("/api/categories").json()]
    assert names[:5] == ["Default Category", "Furniture", "Beds / Cots", "Chairs", "Office Chairs"]

    url, back = f"/api/categories/{made['id']}", {"values": {"fr": {"url_key": None}}}
    assert api.patch(url, json=back).json()["job_id"]
    assert api.patch(url, json=back).json()["job_id"] is None
    assert redirects(shop, "fr") == {"meubles/lits.html": "meubles/beds-cots.html"}
    assert api.get(url).json()["values"]["fr"] == {"name": "Lits"}


def test_a_refused_category_edit_leaves_no_row_and_no_job(api, shop):
    def patch(category_id, **body):
        return refusal(api.patch(f"/api/categories/{category_id}", json=body))

    def create(parent_id, name):
        body = {"parent_id": parent_id, "values": {"admin": {"name": name}}}
        return refusal(api.post("/api/categories", json=body))

    before = api.get("/api/categories").json()

    assert create(FURNITURE, "chairs") == "name_taken"
    assert create(FURNITURE, " ") == "required"
    assert create(FURNITURE, "x" * 256) == "too_long"
    assert create(999, "Beds") == create(1, "Root") == "unknown_category"
    assert patch(FURNITURE, parent_id=OFFICE_CHAIRS) == patch(2, parent_id=SALE) == "bad_move"
    assert patch(TABLES, values={"admin": {"name": "Chairs"}}) == "name_taken"
    assert patch(TABLES, values={"admin": {"name": ""}}) == "required"
    assert patch(TABLES, values={"admin": {"is_active": None}}) == "required"
    assert patch(TABLES, values={"admin": {"name": "New", "url_key": "chairs"}}) == "url_key_taken"
    assert patch(TABLES, values={"xx": {"name": "New"}}) == "unknown_store"
    assert patch(TABLES, values={"admin": {"name": "Tables 🪑"}})

    assert api.get("/api/categories").json() == before
    assert category_values(shop, TABLES, "url_key") == {"admin": "tables"}
    assert api.get("/api/jobs").json() == []


def test_an_option_is_deleted_only_when_nothing_needs_it(api, shop_site, shop):
    shop_site.send(sofa("A", {"color": "Red", "material": "Oak,Steel"}))
    mapping = {"kind": "option", "attribute": "color", "value": "Azur", "target": BLUE}
    api.put("/api/mappings", json=mapping).raise_for_status()
    api.patch("/api/products/A", json={"values": {"color": GREEN}}).raise_for_status()
    shop.run("UPDATE eav_attribute SET default_value = ? WHERE attribute_code = 'color'", BLACK)
    materials = api.get("/api/attributes/material").json()["options"]

    assert [one["products"] for one in materials] == [1, 1, 0, 0]
    assert refusal(api.delete(f"/api/attributes/material/options/{materials[1]['id']}"))
    for in_use in (RED, BLUE, GREEN):
        assert refusal(api.delete(f"{COLOR}/options/{in_use}")) == "option_in_use"
    assert refusal(api.delete(f"/api/attributes/size/options/{BLACK}")) == "unknown_option"

    assert api.delete(f"{COLOR}/options/{BLACK}").status_code == 200
    assert option_labels(shop, "color") == ["Red", "Blue", "Green"]
    assert stored_structure(shop_site.tenant).attributes["color"].default is None


def test_a_relabelled_option_keeps_its_products_and_reaches_search_and_caches(api, shop_site, shop):
    shop_site.send(sofa("A", {"color": "Red"}))
    shop.run("UPDATE catalog_eav_attribute SET is_searchable = 1")
    shop.run("DELETE FROM catalogsearch_fulltext_cl")

    api.patch(f"{COLOR}/options/{RED}", json={"labels": {"admin": "Ruby", "de": None}})

    assert shop.product("A")["color"] == RED
    assert option_labels(shop, "color", "de") == ["Blau", "Grün", "Schwarz"]
    assert stored_structure(shop_site.tenant).attributes["color"].option("Ruby").value == RED
    assert shop.run("SELECT entity_id FROM catalogsearch_fulltext_cl") == [(shop.id_of("A"),)]
    assert "cache:clean eav full_page" in api.get("/attributes/color").text


def test_text_swatches_follow_their_labels_until_they_get_their_own(api, shop):
    def patch(**body):
        return api.patch(f"{COLOR}/options/{RED}", json=body)

    assert refusal(patch(swatches={"admin": "R"})) == "no_swatches"
    api.patch(COLOR, json={"swatch_type": "text"})
    patch(labels={"admin": "Ruby", "en": "Crimson", "de": None}, swatches={"fr": "R"})
    patch(labels={"fr": "Rubis"})
    assert swatches(shop, RED) == {"admin": (0, "Ruby"), "en": (0, "Crimson"), "fr": (0, "R")}

    api.patch(COLOR, json={"swatch_type": "visual"})
    assert refusal(patch(swatches={"admin": "red"})) == "bad_swatch"
    assert refusal(patch(swatches={"fr": "#f00"})) == "bad_swatch"
    patch(swatches={"admin": "#F00"})
    assert swatches(shop, RED) == {"admin": (1, "#f00")}

    assert refusal(patch(labels={"admin": "blue"})) == "label_taken"
    assert refusal(patch(labels={"admin": " "})) == "empty_option"
    assert refusal(api.patch("/api/attributes/material", json={"swatch_type": "text"}))
    assert refusal(api.get("/api/attributes/status")) == "unknown_attribute"


def test_options_of_the_sandbox_are_sorted_as_people_would_and_deleted(client):
    url = "/api/attributes/warranty"
    for label in ("10 years", "Zero", "État neuf"):
        client.post(f"{url}/options", json={"labels": {"admin": label}})

    client.patch(url, json={"order": "alphabetical"})
    zero = client.get(url).json()["options"][-1]
    assert client.delete(f"{url}/options/{zero['id']}").status_code == 200

    labels = [one["labels"]["admin"] for one in client.get(url).json()["options"]]
    assert labels == ["2 years", "5 years", "10 years", "État neuf"]


def test_a_hub_that_runs_apart_says_why_it_cannot(make_installation, make_client):
    hub = make_client(make_installation('worker.sides = ["hub"]').tenant())

    assert refusal(hub.patch("/api/categories/3", json={"position": 1})) == "no_shop"
    for page in ("/categories", "/attributes", "/attributes/color"):
        assert "This hub runs apart from the shop" in hub.get(page).text
