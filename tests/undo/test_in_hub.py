import json
import subprocess
import sys
from decimal import Decimal

from skuway.runtime.jobs.records import list_jobs
from tests.support.hub import only, sofa
from tests.support.installations import run_command


def last_file(site):
    return list_jobs(site.tenant, kinds=["intake"])[0].id


def undo(site, job_id):
    result = run_command(site.installation, "undo", job_id, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_a_file_is_taken_back_in_the_shop_and_its_new_products_are_disabled(
    make_site, each_database
):
    site = make_site(database=each_database)
    site.send(sofa("A"))
    before = site.in_shop("A").change
    site.send(sofa("A", {"color": "Red"}, price=90, categories=[4, 6]), sofa("B"))

    job = undo(site, last_file(site))

    assert job["counts"] == {"restored": 1, "disabled": 1}
    assert site.in_shop("A").change == before
    assert site.value("status", "B") == 2


def test_sofas_at_a_hundredth_of_their_price_are_held_approved_and_undone(
    make_site, shared, recorded_url
):
    def shop_state():
        tool = [sys.executable, shared / "tools/shop_state.py", recorded_url]
        return subprocess.run(tool, check=True, capture_output=True).stdout

    site = make_site(f'shop.database = "{recorded_url}"\nguards.logidav.max_price_cut_percent = 50')
    cheap = []
    for file in sorted(shared.glob("logidav/sofas-*.json")):
        site.put(file.name, file.read_bytes())
        products = json.loads(file.read_bytes())["products"]
        cheap += [product | {"price": product["price"] / 100} for product in products]
    site.beat()
    before = shop_state()

    [held] = site.send(*cheap, name="cents.json").left
    run_command(site.installation, "job", "approve", held.id)
    site.beat()
    assert site.value("price", "270169009") == Decimal("355.99")

    assert undo(site, held.id)["counts"] == {"restored": 812}
    assert shop_state() == before


def test_a_field_changed_again_since_is_kept_and_listed(site):
    site.send(sofa("A"))
    site.send(only("A", name="Wrong", price=90))
    site.edit("A", price=80)

    job = undo(site, last_file(site))

    assert (site.value("name"), site.value("price")) == ("Sofa A", 80)
    assert [(one["code"], one["sku"], one["field"]) for one in job["problems"]] == [
        ("changed_since", "A", "price")
    ]


def test_jobs_can_be_undone_one_after_another_and_an_undo_too(site):
    files = []
    for price in (100, 90, 80):
        site.send(sofa("A", price=price))
        files.append(last_file(site))

    undo(site, files[2])
    second = undo(site, files[1])
    assert site.value("price") == 100

    undo(site, second["id"])
    assert site.value("price") == 90


def test_products_that_waited_for_a_mapping_are_withdrawn(site):
    site.send(sofa("A", {"color": "Mustard"}))

    assert undo(site, last_file(site))["counts"] == {"withdrawn": 1}


def test_a_grid_save_and_a_deletion_are_undone_through_the_api(site, make_client):
    client = make_client(site.tenant)
    site.send(sofa("A", {"color": "Red"}, stock={"qty": 4}))
    before = site.in_shop("A").change

    for path, body in (
        ("/api/bulk-update-products-excel", {"products": [{"sku": "A", "is_enabled": False}]}),
        ("/api/bulk-actions", {"operation": "delete", "skus": ["A"]}),
    ):
        reply = client.post(path, json=body)
        assert reply.status_code == 202, reply.text
        job_id = reply.json()["job_id"]
        assert client.post(f"/api/jobs/{job_id}/undo").json()["code"] == "cannot_undo"
        site.beat()
        assert site.in_shop("A") is None or site.value("status") == 2

        assert client.post(f"/api/jobs/{job_id}/undo").status_code == 202
        site.beat()
        assert site.in_shop("A").change == before


def test_a_job_that_changed_nothing_is_refused_with_the_reason(site):
    site.send(sofa("A"))
    export = list_jobs(site.tenant, kinds=["export"])[0]

    result = run_command(site.installation, "undo", export.id)

    assert (result.exit_code, "has changed no product" in result.output) == (1, True)
    assert "There is no job 999" in run_command(site.installation, "undo", 999).output


def test_an_editor_undoes_a_file_from_its_page(site, open_page):
    site.send(sofa("A"))
    site.send(sofa("A", price=90))
    page = open_page(site.tenant, "editor", worker=False)
    page.goto(f"/jobs/{last_file(site)}")

    page.get_by_role("button", name="Undo this job").click()
    page.get_by_role("dialog").get_by_role("button", name="Undo this job").click()
    page.get_by_role("heading", name="Undo job").wait_for()

    site.beat()
    assert site.value("price") == 100


def test_a_held_price_is_withdrawn_with_its_file(site):
    site.send(sofa("A"))
    site.send(only("A", price=1))

    assert undo(site, last_file(site))["counts"] == {"withdrawn": 1}
    assert run_command(site.installation, "held", "list").stdout == "No value is held.\n"
