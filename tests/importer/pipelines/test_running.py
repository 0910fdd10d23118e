import json
import sys
import threading

import pytest

from tests.support.bulk_api import new_item
from tests.support.installations import run_command, wait_until

CHAIR = "sku,name,price,attribute_set_code,product_type\nA,Chair,10,Default,simple\n"


def states(pipeline):
    return {step["name"]: step["state"] for step in pipeline["steps"]}


def reindexing(script, settings=""):
    return f"pipelines.reindex_command = {json.dumps([sys.executable, '-c', script])}\n{settings}"


def test_one_heartbeat_takes_each_file_through_its_step(api):
    api.start(
        {
            "products.csv": CHAIR.replace("sku,", "categories,sku,").replace(
                "A,", "Default Category/New,A,"
            ),
            "category-import_1_01.csv": "path,name,url_key\nDefault Category/New,New,brand-new\n",
        }
    )
    api.beat()

    pipeline = api.pipeline(1)
    assert (pipeline["state"], pipeline["counts"]) == ("success", {"created": 2, "not_for_sale": 1})
    assert list(states(pipeline).values()) == ["skipped", "skipped", "success", "success"]


def test_the_price_and_inventory_pipelines_import_their_files(api):
    api.write(new_item("A"))
    tiers = "sku,tier_price_website,tier_price_customer_group,tier_price_qty,tier_price\n"
    prices = {
        "prices.csv": "sku,price\nA,20\n",
        "product-import-tier-price_1_01.csv": f"{tiers}A,All Websites [USD],ALL GROUPS,5,18\n",
    }
    api.start(prices, "import_price")
    api.start({"stock.csv": "sku,source_code,status,quantity\nA,default,1,7\n"}, "import_inventory")
    api.beat()

    assert api.value("A", "price") == 20
    with api.shop() as shop, shop.connect() as connection:
        assert connection.value("SELECT value FROM {catalog_product_entity_tier_price}") == 18
        assert connection.value("SELECT quantity FROM {inventory_source_item}") == 7


def test_a_refused_row_is_counted_logged_and_offered_as_a_file_while_the_others_load(api):
    api.start({"chairs.csv": f"{CHAIR}B,Stool,cheap,Default,simple\n"})
    api.beat()

    pipeline = api.pipeline(1)
    assert pipeline["counts"] == {"created": 1, "refused": 1, "not_for_sale": 1}
    assert "chairs.csv, row 3 (SKU B), price" in pipeline["steps"][3]["log"]
    assert "Stool" in api.client.get("/api/jobs/1/files/chairs-refused.csv").text


def test_a_file_that_cannot_be_read_fails_its_step_at_once_and_cancels_the_rest(make_api):
    api = make_api(reindexing("pass"))
    api.start({"chairs.csv": "name\nChair\n"})
    api.beat(may_fail=True)

    pipeline = api.pipeline(1)
    assert pipeline["state"] == "error"
    assert "chairs.csv" in pipeline["reason"]
    assert [(step["state"], step["attempts"]) for step in pipeline["steps"][3:]] == [
        ("error", 1),
        ("canceled", 0),
    ]


def test_a_step_gets_its_attempts_and_a_retry_goes_on_from_it(make_api, each_database):
    script = "import os; print('Indexing'); exit(0 if os.path.exists('mended') else 3)"
    settings = "pipelines.attempts = 2\npipelines.wait_seconds = 0"
    api = make_api(reindexing(script, settings), database=each_database)
    api.start({"chairs.csv": CHAIR})
    api.beat(may_fail=True)

    failed = api.pipeline(1)
    assert (failed["state"], failed["reason"]) == (
        "error",
        "The reindex command ended with status 3.",
    )
    assert failed["steps"][4]["log"].count("Indexing") == 2

    (api.tenant.installation.folder / "mended").touch()
    api.steer(1, "retry")
    api.beat()

    retried = api.pipeline(1)
    assert (retried["state"], retried["counts"]["created"]) == ("success", 1)
    assert [step["attempts"] for step in retried["steps"][3:]] == [1, 3]


def test_a_failing_reindex_waits_between_attempts_and_holds_back_no_request(make_api):
    api = make_api(reindexing("exit(1)", "pipelines.wait_seconds = 3600"), threshold=1)

    assert api.write(new_item("A"), new_item("B")) == [1, 1]
    assert api.write(new_item("A", price=2)) == [1]
    assert api.pipeline(1)["steps"][4]["attempts"] == 1


def test_a_step_that_meets_an_outage_in_every_attempt_fails_with_it(make_api):
    api = make_api("pipelines.attempts = 3\npipelines.wait_seconds = 0")
    api.start({"chairs.csv": CHAIR})
    with api.shop_away():
        api.beat(may_fail=True)

    pipeline = api.pipeline(1)
    assert (pipeline["state"], pipeline["steps"][3]["attempts"]) == ("error", 3)
    assert pipeline["reason"].endswith("No attempt is left.")


def test_cancelling_ends_a_running_reindex_command(make_api):
    api = make_api(reindexing("import time; time.sleep(600)"))
    api.start({"sofas.csv": "sku,name,price,attribute_set_code\nA,Sofa,10,Default\n"})
    worker = threading.Thread(target=api.beat)
    worker.start()
    wait_until(lambda: states(api.pipeline(1))["reindex"] == "running")

    api.steer(1, "cancel")
    worker.join()

    assert states(api.pipeline(1))["reindex"] == "canceled"
    assert api.client.get("/api/jobs/1").json()["state"] == "cancelled"


def test_later_files_wait_for_a_paused_pipeline_of_their_name_and_no_other(api):
    api.write(new_item("OTHER"))
    api.steer(api.start({"first.csv": CHAIR}), "pause")
    api.start({"second.csv": "sku,price\nA,20\n"})
    api.start({"prices.csv": "sku,price\nOTHER,1\n"}, "import_price")
    api.beat()
    assert [api.pipeline(id_)["state"] for id_ in (1, 2, 3)] == ["paused", "pending", "success"]

    api.steer(1, "resume")
    api.beat()

    assert api.value("A", "price") == 20


def test_cancelling_or_retrying_the_job_does_the_same_to_its_pipeline(api):
    api.start({"chairs.csv": CHAIR})
    api.client.post("/api/jobs/1/cancel")
    api.beat()
    assert api.pipeline(1)["state"] == "canceled"

    api.client.post("/api/jobs/1/retry")
    api.beat()
    assert (api.pipeline(1)["state"], api.skus()) == ("success", ["A"])


@pytest.mark.parametrize("command", ["cancel", "pause", "resume", "retry"])
def test_a_pipeline_that_has_succeeded_takes_no_command(api, command):
    api.start({"chairs.csv": CHAIR})
    api.beat()

    reply = api.client.post(f"/api/pipelines/1/{command}")

    assert (reply.status_code, reply.json()["code"]) == (422, "pipeline_state")


def test_the_command_line_starts_steers_and_shows_a_pipeline(api, tmp_path):
    (tmp_path / "chairs.csv").write_text(CHAIR)

    def skuway(*arguments):
        return run_command(api.tenant.installation, "pipeline", *arguments)

    started = skuway("start", "import_catalog", tmp_path / "chairs.csv")
    assert started.output == "Pipeline 1 (import_catalog, job 1): pending.\n"
    assert json.loads(skuway("pause", 1, "--json").output)["state"] == "paused"
    assert "The pipeline is paused." in skuway("show", 1).output
    assert skuway("resume", 1).exit_code == 0
    api.beat()

    assert "Created: 1." in skuway("list", "--state", "success").output
    assert "product_import: success\n  File: chairs.csv" in skuway("show", 1).output
    assert [skuway(*one).exit_code for one in (("cancel", 1), ("show", 9), ("start", "x"))] == [
        1
    ] * 3
