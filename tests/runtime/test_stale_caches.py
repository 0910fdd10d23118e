import json
from pathlib import Path

import pytest

import skuway
from skuway.magento.database.shop import open_shop
from skuway.runtime.storage.stale_caches import find_stale
from tests.support.installations import run_command, run_due_work

NEW_OPTION = "sku,name,price,attribute_set_code,color\nA,Chair,10,Furniture,Teal\n"
ATTRIBUTE_SET = "attribute_set_name,entity_type_code,based_on\nLamps,catalog_product,Default\n"
CLEAN = "cache:clean eav full_page"


def attribute(code="finish"):
    header = "attribute_code,entity_type_code,frontend_input,frontend_label"
    return f"{header}\n{code},catalog_product,text,Label\n"


def import_text(installation, text, *options):
    file = installation.folder / "products.csv"
    file.write_text(text)
    result = run_command(installation, "import", file, *options)
    assert result.exit_code == 0, result.output
    return result.stdout


def add_attribute(api, code="finish"):
    api.start({"attributes.csv": attribute(code)})
    api.beat()
    return api.client.get("/api/jobs").json()[0]["id"]


@pytest.fixture
def without_command(make_api, mariadb_url):
    return make_api(f'shop.database = "{mariadb_url}"')


def test_a_job_of_several_steps_cleans_once(make_api, magento_command):
    api = make_api(magento_command.setting)

    api.start({"sets.csv": ATTRIBUTE_SET, "attributes.csv": attribute()})
    api.beat()

    assert api.pipeline(1)["counts"] == {"created": 2}
    assert magento_command.calls == [CLEAN]
    assert api.client.get("/api/caches").json() is None


@pytest.mark.parametrize("options", [(), ("--keep-undo",)])
def test_an_import_cleans_only_what_it_made_stale(make_installation, magento_command, options):
    installation = make_installation(magento_command.setting)

    import_text(installation, NEW_OPTION, "--create-options", "--dry-run", *options)
    assert magento_command.calls == []

    assert "Cleaned" in import_text(installation, NEW_OPTION, "--create-options", *options)
    assert "cache" not in import_text(installation, NEW_OPTION.replace("10", "12"), *options)
    assert magento_command.calls == [CLEAN]


def test_the_command_serves_only_the_shop_of_the_settings(
    make_installation, magento_command, sandbox_url, tmp_path
):
    installation = make_installation(f'shop.database = "{sandbox_url}"\n{magento_command.setting}')
    other = f"sqlite:///{tmp_path / 'other.db'}"

    receipt = json.loads(import_text(installation, attribute(), "--shop", other, "--json"))
    assert receipt["cache_command"] == f"bin/magento {CLEAN}"
    run_due_work(installation)
    assert magento_command.calls == []

    receipt = json.loads(import_text(installation, attribute(), "--shop", sandbox_url, "--json"))
    assert receipt["cache_command"] is None
    assert magento_command.calls == [CLEAN]


def test_a_failed_command_is_named_and_tried_again(make_api, magento_command):
    api = make_api(magento_command.setting)
    magento_command.break_down()

    job = api.client.get(f"/api/jobs/{add_attribute(api)}").json()

    assert job["state"] == "finished"
    assert job["stale_caches"]["command"] == f"bin/magento {CLEAN}"
    assert "Connection refused" in job["stale_caches"]["error"]
    assert "Connection refused" in import_text(api.tenant.installation, attribute("care"))

    magento_command.recover()
    run_due_work(api.tenant)
    assert api.client.get("/api/caches").json() is None


def test_a_writer_that_dies_after_its_commit_leaves_the_cleaning_to_a_scan(
    make_installation, magento_command
):
    tenant = make_installation(magento_command.setting).tenant()

    with open_shop(tenant.shop) as never_closed_in_time:
        never_closed_in_time.transact(lambda connection: connection.stale_caches.add("eav"))
        run_due_work(tenant)

        assert magento_command.calls == ["cache:clean eav"]


def test_the_job_and_the_overview_name_the_command_until_it_is_marked_done(
    without_command, make_client
):
    api, command = without_command, f"bin/magento {CLEAN}"
    installation = api.tenant.installation
    job_id = add_attribute(api)

    def places_that_name_it():
        paths = ["/", f"/jobs/{job_id}/caches", "/api/overview", f"/api/jobs/{job_id}"]
        commands = [("job", "show", job_id), ("cache", "show"), ("doctor",)]
        texts = [api.client.get(path).text for path in paths]
        texts += [run_command(installation, *one).output for one in commands]
        return [command in text for text in texts]

    assert all(places_that_name_it())
    seen = {"up_to": api.client.get("/api/caches").json()["up_to"]}
    viewer = make_client(api.tenant, "viewer")
    assert viewer.post("/api/caches/done", json=seen).status_code == 403

    assert api.client.post("/api/caches/done", json=seen).json() is None
    assert not any(places_that_name_it())


def test_marking_done_leaves_a_later_change_and_another_jobs(without_command):
    api = without_command
    first, second = add_attribute(api, "finish"), add_attribute(api, "origin")
    seen = find_stale(api.tenant).up_to
    third = add_attribute(api, "care")

    left = api.client.post("/api/caches/done", json={"up_to": seen, "job_id": second}).json()
    assert left["jobs"] == [first, third]
    run_command(api.tenant.installation, "cache", "done", "--up-to", seen)
    assert find_stale(api.tenant).jobs == [third]
    run_command(api.tenant.installation, "cache", "done")
    assert run_command(api.tenant.installation, "cache", "show").exit_code == 0


def test_the_button_on_a_jobs_page_marks_it_done(without_command, open_page):
    job_id = add_attribute(without_command)
    page = open_page(without_command.tenant, worker=False)
    page.goto(f"/jobs/{job_id}")

    page.get_by_role("button", name="Mark as done").click()

    page.get_by_text(CLEAN).wait_for(state="detached")
    assert find_stale(without_command.tenant) is None


def test_an_import_without_a_job_is_on_the_overview_too(without_command):
    output = import_text(without_command.tenant.installation, attribute())

    assert f"bin/magento {CLEAN}" in output
    assert CLEAN in without_command.client.get("/").text


def test_the_sandbox_has_no_caches(api):
    add_attribute(api)

    assert api.client.get("/api/caches").json() is None


def test_no_code_opens_a_tenants_shop_without_its_settings():
    bare = [
        f"{path.name}: {line.strip()}"
        for path in Path(skuway.__file__).parent.rglob("*.py")
        for line in path.read_text("utf-8").splitlines()
        if "open_shop(" in line and "shop_url" in line
    ]

    assert bare == []
