"""Files and suppliers that would otherwise end, or wait, without anyone knowing."""

import os

import pytest

from skuway.hub.intake.job import submit
from skuway.runtime.jobs import control
from skuway.runtime.jobs.records import get_job, list_jobs
from tests.support.hub import logidav_file, read_csv, sofa
from tests.support.installations import run_command

HEADER = "Ref;Name;Price;Stock;Colour\n"
COLUMNS = ["Ref=sku", "Name=name", "Price=price", "Stock=qty", "Colour=color"]


@pytest.fixture
def acme(make_site, hook):
    site = make_site(f'[notify]\nwebhook_url = "{hook.url}"\nwebhook_secret = "key"')
    map_columns(site, *COLUMNS)
    return site


def map_columns(site, *columns):
    flags = [part for column in columns for part in ("--column", column)]
    assert (
        run_command(site.installation, "supplier", "save", "acme", "--folder", *flags).exit_code
        == 0
    )


def upload(site, text):
    return submit(site.tenant, "acme", site.tenant.files.put(text.encode()), "acme.csv", "ann")


def deliver(site, text):
    job_id = upload(site, text)
    site.beat(may_fail=True)
    return get_job(site.tenant, job_id)


def test_a_file_whose_every_row_is_refused_fails_and_notifies(acme, hook):
    job = deliver(acme, f"{HEADER}A;Sofa;ask;1;Red\nB;Chair;ask;1;Red\n")

    assert (job.state, job.counts["refused"]) == ("failed", 2)
    assert job.reason.startswith("Every row was refused. For example: acme.csv, row 2 (SKU A)")
    assert [b"job_failed" in body for _, body in hook.posts] == [True]


def test_one_good_row_is_enough_to_finish(acme, hook):
    job = deliver(acme, f"{HEADER}A;Sofa;ask;1;Red\nB;Chair;10;1;Red\n")

    assert (job.state, hook.posts) == ("finished", [])


def test_a_missing_quantity_column_fails_and_a_retry_reads_the_corrected_mapping(acme, hook):
    job = deliver(acme, "Ref;Name;Price;Available;Colour\nA;Sofa;10;7;Red\n")

    assert (job.state, len(hook.posts), acme.value("price")) == ("failed", 1, 10)
    assert "Stock: The supplier's mapping has this column" in job.reason

    map_columns(acme, "Stock=", "Available=qty")
    control.retry(acme.tenant, job.id)
    acme.beat()
    assert acme.in_shop("A").change.stock["qty"] == 7


def test_a_missing_column_of_another_kind_is_only_a_warning(acme):
    assert deliver(acme, "Ref;Name;Price;Stock\nA;Sofa;10;7\n").state == "finished"


def test_removing_a_supplier_says_what_waits_and_settles_it(acme, make_client):
    deliver(acme, f"{HEADER}A;Sofa;10;1;Mustard\n")
    queued = upload(acme, f"{HEADER}B;Chair;10;1;Red\n")
    folder = acme.installation.folder / "exchange/suppliers/acme"
    acme.put("next.csv", HEADER.encode(), folder / "pending")
    client = make_client(acme.tenant)

    page = client.get("/suppliers/acme").text
    assert "2 files still wait" in page
    assert "1 change waits for a mapping" in page
    assert client.delete("/api/suppliers/acme").status_code == 204

    assert acme.beat().left == []
    assert get_job(acme.tenant, queued).state == "cancelled"
    assert acme.files(folder / "pending") == []
    assert "was removed" in read_csv(folder / "failed/next.csv.report.csv")[0]["cause"]
    assert "Mustard" not in run_command(acme.installation, "mapping", "waiting").output


def test_files_with_awkward_names_are_taken_or_named_and_stop_no_other(site):
    names = {
        "A": os.fsdecode("é.json".encode("cp1252")),
        "B": "x" * 250 + ".json",
        "C": "a\nb.json",
    }
    for sku, name in names.items():
        site.put(name, logidav_file(sofa(sku)))

    [scan] = site.beat(may_fail=True).failed_scans

    assert [bool(site.in_shop(sku)) for sku in names] == [True, True, False]
    assert "pending/a b.json: Its name has a line break" in scan.error
    assert "Take in é.json" in [job.title for job in list_jobs(site.tenant)]
