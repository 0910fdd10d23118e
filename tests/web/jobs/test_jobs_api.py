import csv
import io
from datetime import timedelta

import pytest

from skuway.runtime.tables import now
from tests.support.installations import run_due_work
from tests.web.jobs.sample_jobs import MARKUP, enqueue, sample


def test_jobs_are_listed_newest_first_by_state_title_and_page(make_client, each_tenant):
    client = make_client(each_tenant)
    chairs, sofas, beds = (
        enqueue(each_tenant, title, ending)
        for title, ending in [
            ("Chairs.csv", "finish"),
            ("100% sofas.csv", "fail"),
            ("beds.csv", "finish"),
        ]
    )
    run_due_work(each_tenant, may_fail=True)

    def listed(**query):
        return [
            job["id"] for job in client.get("/api/jobs", params={"kind": "sample", **query}).json()
        ]

    assert listed() == [beds, sofas, chairs]
    assert listed(state="failed") == listed(search="%") == [sofas]
    assert listed(search="chairs") == [chairs]
    assert listed(before=beds, limit=1) == [sofas]


def test_a_job_shows_its_counts_problems_by_cause_and_files(client, tenant):
    job_id = enqueue(tenant, "sofas.csv")
    run_due_work(tenant)

    job = client.get(f"/api/jobs/{job_id}").json()

    assert job["counts"] == {"created": 2, "refused": 120}
    assert [(group["code"], group["count"]) for group in job["problem_groups"]] == [
        ("unknown_option", 120),
        ("image_unavailable", 1),
    ]
    rows = client.get(f"/api/jobs/{job_id}/problems?code=unknown_option&offset=118").json()
    assert [problem["origin"]["row"] for problem in rows] == [120, 121]

    file = client.get(f"/api/jobs/{job_id}/files/{job['files'][0]['name']}")
    assert file.text == MARKUP
    assert file.headers["Content-Type"] == "application/octet-stream"
    assert file.headers["Content-Disposition"] == "attachment; filename*=UTF-8''re%C3%A7u.html"


def test_a_suppliers_formula_stays_text_in_the_problems_sheet(client, tenant):
    job_id = enqueue(tenant, "sofas.csv")
    run_due_work(tenant)

    sheet = client.get(f"/api/jobs/{job_id}/problems.csv").content.decode("utf-8-sig")

    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert len(rows) == 121
    assert (rows[0]["row"], rows[0]["sku"], rows[0]["field"]) == ("2", "'=2+2", "color")


@pytest.mark.parametrize(
    ("ending", "action", "state"),
    [
        ("fail", "retry", "finished"),
        ("hold", "approve", "finished"),
        ("hold", "reject", "cancelled"),
        ("wait", "cancel", "cancelled"),
    ],
)
def test_a_person_moves_a_job_on_once(client, tenant, ending, action, state):
    job_id = enqueue(tenant, "sofas.csv", ending)
    run_due_work(tenant, may_fail=True)

    assert client.post(f"/api/jobs/{job_id}/{action}").status_code == 200
    run_due_work(tenant)

    assert client.get(f"/api/jobs/{job_id}").json()["state"] == state
    assert client.post(f"/api/jobs/{job_id}/{action}").json()["code"] == "job_state"


@pytest.mark.parametrize("job_id", [7, 0, 10**30])
def test_an_unknown_job_is_not_found_whatever_is_asked_of_it(client, job_id):
    assert client.get(f"/api/jobs/{job_id}").status_code == 404
    assert client.get(f"/jobs/{job_id}").status_code == 404
    assert client.post(f"/api/jobs/{job_id}/retry").status_code == 404


def test_a_scheduled_job_says_when_it_starts(client, tenant):
    job_id = sample.enqueue(tenant, "finish", title="Sale", not_before=now() + timedelta(days=1))

    for path in ("/", "/jobs", f"/jobs/{job_id}"):
        assert "It starts: <time" in client.get(path).text
