from base64 import b64encode

import pytest

PACEMAKER = "/rest/default/V1/pacemaker"
CHAIR = "sku,name,price,attribute_set_code,product_type\nA,Chair,10,Default,simple\n"


def upload(api, text=CHAIR, **given):
    source = {
        "pipeline_name": "pacemaker_import_catalog",
        "pipeline_step": "product_import",
        "behavior": "add-update",
        "okFile": False,
        "filename": "product-import_1_01.csv",
        "csvData": b64encode(text.encode()).decode(),
    }
    return api.client.post(f"{PACEMAKER}/import/csv", json={"source": source | given})


def test_an_upload_waits_until_one_with_an_ok_file_starts_them_both(api):
    assert upload(api).json() == {"upload_id": 1, "pipeline_id": None}
    api.beat()
    assert api.skus() == []

    assert upload(api, "sku,price\nA,12\n", okFile=True).json()["pipeline_id"] == 1
    api.beat()

    assert api.value("A", "price") == 12


def test_init_starts_the_uploads_that_wait_and_the_pipeline_can_be_read(api):
    upload(api)
    assert api.client.post(f"{PACEMAKER}/pipeline/init?pipelineName=import_catalog").json() == 1
    step = api.client.get(f"{PACEMAKER}/step/details/4").json()
    assert [one["condition"] for one in step["waits_for"]] == ["previous_steps_completed"]

    api.beat()

    (listed,) = api.client.get(f"{PACEMAKER}/pipelines?timePeriod=2days").json()
    assert listed == api.client.get(f"{PACEMAKER}/pipeline/1").json()
    assert (listed["state"], listed["counts"]["created"]) == ("success", 1)
    assert "Created: 1." in api.client.get(f"{PACEMAKER}/step/details/4").json()["log"]
    assert api.client.get(f"{PACEMAKER}/pipelines?timePeriod=0hours").json() == []
    assert api.client.get(f"{PACEMAKER}/pipelines?pipelineName=import_price").json() == []


def test_commands_by_ids_or_names_list_the_pipelines_that_they_changed(api):
    for name in ("import_catalog", "import_price", "import_price"):
        api.client.post(f"{PACEMAKER}/pipeline/init?pipelineName={name}")

    def changed(query):
        reply = api.client.post(f"{PACEMAKER}/pipeline/{query}").json()
        return [(one["id"], one["state"]) for one in reply]

    assert changed("pause?ids=1,2") == [(1, "paused"), (2, "paused")]
    assert changed("cancel?names=import_price") == [(2, "canceled"), (3, "canceled")]
    assert changed("resume?ids=1,2") == [(1, "pending")]
    assert api.client.post(f"{PACEMAKER}/pipeline/cancel").status_code == 400


def test_the_behavior_delete_removes_the_files_products(api):
    upload(api)
    upload(api, "sku\nA\n", behavior="delete", okFile=True)
    api.beat()

    assert api.pipeline(1)["counts"] == {"created": 1, "not_for_sale": 1, "deleted": 1}


@pytest.mark.parametrize(
    "fault",
    [
        {"pipeline_name": "import_gift_cards"},
        {"pipeline_step": "reindex"},
        {"behavior": "merge"},
        {"filename": "../product-import_1_01.csv"},
        {"csvData": "not base64!"},
    ],
)
def test_a_faulty_upload_is_refused_and_not_kept(api, fault):
    assert upload(api, **fault).status_code == 400
    assert api.client.get("/api/pipeline-uploads").json() == []
