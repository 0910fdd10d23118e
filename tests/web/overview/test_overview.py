import re
from html import unescape

import pytest

from skuway.runtime.jobs.scans import SCANS, schedule_scans
from skuway.web.overview.chart import scale_for
from tests.support.bulk_api import new_item
from tests.support.exchange_servers import free_port
from tests.support.installations import run_due_work
from tests.web.jobs.sample_jobs import enqueue


def save(client, tenant, text):
    job_id = client.post("/api/dry-runs", files={"file": ("a.csv", text)}).json()["job_id"]
    run_due_work(tenant)
    client.post(f"/api/dry-runs/{job_id}/start")
    run_due_work(tenant)


def test_the_overview_counts_what_is_live_refused_and_held(make_client, each_tenant):
    client = make_client(each_tenant)
    rows = "A,Sofa,1,taken,base\nB,Bed,1,taken,base\nC,Chair,0,,base\n"
    save(client, each_tenant, f"sku,name,price,url_key,product_websites\n{rows}")

    overview = client.get("/api/overview").json()

    assert overview["products"] == {"live": 1, "refused": 1, "held": 1, "saved": 0, "sent": 0}
    assert (overview["days"][-1]["published"], overview["days"][-1]["refused"]) == (1, 1)
    assert (overview["not_for_sale"], overview["attention"]["held_values"]) == (1, 1)
    assert "The shop refused 1 product" in client.get("/").text
    assert "1 price is held" in client.get("/").text


def test_every_schedule_is_named_in_words(make_client, installation):
    tenant = installation.tenant()
    declared = {
        name: one for name, one in SCANS.items() if one.look.__module__.startswith("skuway")
    }
    schedule_scans(installation, {(tenant.name, name): one for name, one in declared.items()})

    shown = re.findall(r'<th scope="row">\s*([^<\n]+)', make_client(tenant).get("/").text)

    assert "Take suppliers' files" in map(unescape, shown)
    assert declared.keys().isdisjoint(shown)


def test_the_overview_counts_bulk_requests_and_pipelines_too(make_api, each_database):
    api = make_api(database=each_database)

    def overview():
        return api.client.get("/api/overview").json()

    api.send(new_item("A"), new_item("B"), new_item("BAD", attribute_set_id=999))
    api.start({"more.csv": "sku,name,price\nC,Chair,1\nD,Desk,cheap\n"})
    assert overview()["open_bulk_items"] == 3
    run_due_work(api.tenant)
    run_due_work(api.tenant)

    assert (overview()["products"]["live"], overview()["open_bulk_items"]) == (3, 0)
    assert (overview()["days"][-1]["published"], overview()["days"][-1]["refused"]) == (3, 2)
    assert "1 item of a bulk request was refused" in api.client.get("/").text
    assert "1 row was refused" in api.client.get("/").text

    api.write(new_item("BAD"))
    assert [one["job"]["kind"] for one in overview()["attention"]["refusals"]] == ["pipeline"]


def test_a_paused_pipeline_and_a_failing_alert_need_a_person(make_api, hook):
    api = make_api(f'notify.webhook_url = "{hook.url}"\nnotify.webhook_secret = "a test secret"')
    hook.statuses += [503] * 5
    api.steer(api.start({"a.csv": "sku,name,price\nA,Chair,1\n"}), "pause")
    enqueue(api.tenant, "fail", "fail")

    api.beat(may_fail=True)

    page = api.client.get("/").text
    assert "It goes on only once someone resumes it." in page
    assert "A notification does not get through" in page


def test_the_overview_parts_what_needs_a_person_from_what_goes_on_by_itself(client, tenant):
    for ending in ("finish", "fail", "hold", "wait"):
        enqueue(tenant, ending, ending)
    run_due_work(tenant, may_fail=True)

    overview = client.get("/api/overview").json()

    assert [job["title"] for job in overview["jobs_for_a_person"]] == ["hold", "fail"]
    assert [job["title"] for job in overview["jobs_in_progress"]] == ["wait"]
    assert overview["workers"] == []


def test_a_connection_that_is_down_is_named_without_its_password(make_installation, make_client):
    exchange = f"ftp://skuway:sesame@127.0.0.1:{free_port()}"
    tenant = make_installation(f'exchange = "{exchange}"').tenant()
    run_due_work(tenant, may_fail=True)
    viewer = make_client(tenant, "viewer")

    broken = [check for check in viewer.get("/api/connections").json() if not check["ok"]]

    assert ["127.0.0.1" in check["detail"] for check in broken] == [True]
    for path in ("/", "/connections", "/api/connections", "/api/overview"):
        assert "sesame" not in viewer.get(path).text


@pytest.mark.parametrize(
    ("highest", "scale"),
    [(0, [0, 1]), (4, [0, 1, 2, 3, 4]), (5, [0, 2, 4, 6]), (812, [0, 500, 1000])],
)
def test_the_charts_scale_reaches_the_highest_bar_in_round_steps(highest, scale):
    assert list(scale_for(highest)) == scale
