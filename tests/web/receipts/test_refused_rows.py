import csv
import io
import json

from tests.support.bulk_api import new_item
from tests.support.hub import logidav_file, sofa
from tests.web.upload.test_upload import dry_run, start


def refused_rows(client, job_id, **headers):
    reply = client.get(f"/api/jobs/{job_id}/refused-rows", headers=headers)
    assert reply.status_code == 200, reply.text
    return reply.content.decode("utf-8-sig")


def taken_in(client, tenant, name, content, **form):
    start(client, tenant, dry_run(client, tenant, name, content, **form))
    return client.get("/api/jobs?kind=intake").json()[0]["id"]


def test_a_magento_file_gives_back_what_hub_or_shop_refused_and_takes_it_again(client, tenant):
    rows = "A,,Sofa,1,a,base\nB,,Bed,1,a,base\nB,de,Bett,,,\nC,,Cot,cheap,,base\n"
    header = "sku,store_view_code,name,price,url_key,product_websites"
    job_id = taken_in(client, tenant, "a.csv", f"{header}\n{rows}")

    text = refused_rows(client, job_id)

    assert [row[1] for row in csv.reader(io.StringIO(text))] == ["sku", "B", "B", "C"]
    assert "n’est pas" in refused_rows(client, job_id, **{"Accept-Language": "fr"})
    corrected = text.replace(",1,a", ",1,b").replace("Cot,cheap", "Cot,2")
    again = taken_in(client, tenant, "a-refused.csv", corrected)
    assert client.get(f"/api/jobs/{again}").json()["counts"] == {"created": 2}
    assert client.get(f"/api/jobs/{again}/refused-rows").status_code == 404


def test_a_logidav_file_comes_back_with_its_envelope_from_its_dry_run_too(client, tenant):
    bad = sofa("B", price="cheap")

    job = dry_run(client, tenant, "a.json", logidav_file(sofa("A"), bad))

    assert json.loads(refused_rows(client, job["id"])) == json.loads(logidav_file(bad))


def test_a_suppliers_file_comes_back_in_the_suppliers_columns(client, tenant):
    sheet = "Réf;Nom;Prix\nA;Sofa;10\nB;Lit;cher\n"
    columns = [
        {"header": header, "field": field}
        for header, field in {"Réf": "sku", "Nom": "name", "Prix": "price"}.items()
    ]
    assert client.put("/api/suppliers/acme", json={"layout": {"columns": columns}}).is_success

    text = refused_rows(client, taken_in(client, tenant, "acme.csv", sheet, source="acme"))

    rows = [row[1:] for row in csv.reader(io.StringIO(text), delimiter=";")]
    assert rows == [["Réf", "Nom", "Prix"], ["B", "Lit", "cher"]]
    again = dry_run(client, tenant, "acme.csv", text.replace(";cher", ";5"), source="acme")
    assert again["counts"] == {"to_create": 1}


def test_a_bulk_requests_items_and_a_pipelines_rows_come_back_too(api):
    bad = new_item("BAD", attribute_set_id=999)
    api.write(new_item("GOOD"), bad)
    api.start({"a.csv": "sku,name,price\nC,Chair,1\nD,Desk,cheap\n"})
    api.beat()

    assert json.loads(refused_rows(api.client, 1)) == [bad]
    assert "/api/jobs/2/files/a-refused.csv" in api.client.get("/pipelines/1").text
