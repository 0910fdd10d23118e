import os
import time
from ftplib import FTP
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from skuway.hub.catalog.history import history
from skuway.hub.intake.folders import LARGE_FILE_BYTES
from skuway.hub.intake.job import submit
from skuway.hub.intake.suppliers.store import get_supplier
from skuway.hub.intake.taking import preview
from skuway.hub.publish.trace import trace
from skuway.runtime.jobs.control import retry
from tests.support.exchange_servers import free_port, serve_ftp
from tests.support.hub import Site, logidav_file, only, sofa
from tests.support.installations import run_command


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_a_name_used_again_is_a_new_file_and_overwrites_no_earlier_one(site):
    site.send(sofa(price=100))
    site.send(sofa(price=90))

    assert site.value("price") == 90
    assert site.files(site.logidav / "complete") == ["sofas.2.json", "sofas.json"]
    assert site.stranded() == []


def test_the_same_content_again_is_harmless(site):
    site.send(sofa())

    (job,) = site.send(sofa(), name="renamed.json").ended

    assert job.counts == {"unchanged": 1}
    assert (site.product().version, len(site.receipts())) == (1, 1)


def test_an_earlier_file_sent_again_brings_its_values_back(site):
    for price in (100, 90, 100):
        site.send(sofa(price=price))

    assert site.value("price") == 100


def test_a_replayed_file_is_news_only_where_it_differs_from_the_previous_one(site):
    site.send(sofa(price=100))
    site.send(only(name="Renamed"), name="other.json")
    site.edit(price=85)

    site.send(sofa(price=100), name="again.json")

    assert (site.value("price"), site.value("name")) == (85, "Sofa A")


def test_a_new_file_overwrites_an_earlier_edit(site):
    site.send(sofa(price=100))
    site.edit(price=85)

    site.send(sofa(price=95))

    assert site.value("price") == 95


def test_files_apply_in_the_order_of_their_arrival(site):
    age(site.put("b.json", logidav_file(sofa(price=1))), 20)
    age(site.put("a.json", logidav_file(sofa(price=2))), 10)

    site.beat()

    assert site.value("price") == 2


def test_a_bad_product_is_refused_whole_and_alone_with_a_report(site):
    site.send(sofa("A"), sofa("=B", price="-5", weight="heavy"), "nonsense", sofa("D"))

    assert [site.product(sku) is not None for sku in ("A", "=B", "D")] == [True, False, True]
    first, second, *rest = site.report()
    assert first == {
        "position": "2",
        "sku": "'=B",
        "field": "weight",
        "cause": '"heavy" is not a number.',
        "remedy": "Write it like 1234.50.",
        "level": "error",
        "code": "not_a_number",
    }
    assert (second["field"], second["code"]) == ("price", "negative")
    assert {row["position"] for row in rest} == {"3"}


def test_a_file_that_cannot_be_parsed_fails_with_a_report_and_writes_nothing(site):
    site.put("sofas.json", logidav_file(sofa("A"), sofa("B")).replace(b'"Sofa B"', b"Sofa B"))

    (job,) = site.beat(may_fail=True).ended

    assert job.state == "failed"
    assert site.product("A") is None
    assert site.stranded() == ["sofas.json", "sofas.json.report.csv"]
    assert [row["code"] for row in site.report(stage="failed")] == ["bad_json"]


@pytest.mark.parametrize("length", [0, 1, 100, -1])
def test_a_file_that_is_cut_short_waits_for_its_end(site, length):
    whole = logidav_file(sofa(name="Canapé"))
    site.put("sofas.json", whole[:length])
    assert site.beat().ended == []

    site.put("sofas.json", whole)
    site.beat()

    assert site.value("name") == "Canapé"


def test_a_file_that_stays_cut_short_fails_in_the_end(site):
    age(site.put("sofas.json", logidav_file(sofa())[:-5]), 601)

    site.beat(may_fail=True)

    assert [row["code"] for row in site.report(stage="failed")] == ["cut_short"]


def test_an_upload_under_way_on_ftp_is_left_alone_and_holds_up_no_other_file(
    make_site, ftp_exchange
):
    site = make_site(exchange=ftp_exchange)
    site.put("whole.json", logidav_file(sofa("B")))
    content, address = logidav_file(sofa("A")), urlsplit(ftp_exchange.url)
    path = (site.logidav / "pending/slow.json").relative_to(ftp_exchange.root)

    with FTP() as ftp:
        ftp.connect(address.hostname, address.port)
        ftp.login(*map(unquote, (address.username, address.password)))
        ftp.voidcmd("TYPE I")
        with ftp.transfercmd(f"STOR {path}") as upload:
            upload.sendall(content[:50])
            site.beat()
            assert site.stranded() == ["slow.json"]
            upload.sendall(content[50:])
        ftp.voidresp()
    site.beat()

    assert [row["sku"] for row in site.receipts()] == ["B", "A"]


def test_a_large_file_keeps_its_place_and_holds_up_no_other_source(site):
    columns = [f"--column={name}={name}" for name in ("sku", "name", "price")]
    run_command(site.installation, "supplier", "save", "acme", "--folder", *columns)
    site.beat()
    age(site.put("b.json", logidav_file(sofa(price=1)) + b" " * LARGE_FILE_BYTES), 20)
    age(site.put("a.json", logidav_file(sofa(price=2))), 10)
    pending = Path(
        site.tenant.settings.exchange, get_supplier(site.tenant, "acme").folder, "pending"
    )
    age(site.put("feed.csv", b"sku,name,price\nB,Bed,3\n", pending), 60)

    assert [job.title for job in site.beat("intake").ended] == ["Take in feed.csv"]

    taken = [job.title for job in site.beat().ended if job.kind == "intake"]
    assert taken == ["Take in b.json", "Take in a.json"]
    assert (site.value("price"), site.stranded()) == (2, [])


def test_a_large_file_is_found_although_its_own_scan_has_just_run(site):
    site.beat()
    site.put("sofas.json", logidav_file(sofa()) + b" " * LARGE_FILE_BYTES)

    site.beat()

    assert (site.product().state, site.stranded()) == ("live", [])


def test_a_file_left_in_processing_is_taken_up(site):
    site.put("sofas.json", logidav_file(sofa()), site.logidav / "processing")

    site.beat()

    assert (site.product().state, site.stranded()) == ("live", [])


def test_a_job_is_not_finished_until_its_file_has_left_processing(site):
    in_the_way = site.put("complete", b"", site.logidav)
    site.put("sofas.json", logidav_file(sofa()))
    (job,) = site.beat("intake").left
    assert (job.state, site.files(site.logidav / "processing")) == ("waiting", ["sofas.json"])

    in_the_way.unlink()
    (job,) = site.beat("intake").ended

    assert (job.state, job.counts) == ("finished", {"created": 1})
    assert site.stranded() == []


def test_a_failed_file_goes_on_when_its_job_is_retried(site):
    content = logidav_file(sofa(name="Canapé")).decode().encode("latin-1")
    site.put("sofas.json", content)
    (job,) = site.beat(may_fail=True).ended

    settings = site.installation.folder / "skuway.toml"
    settings.write_text('[logidav]\nencoding = "latin-1"')
    with type(site.installation).open(settings) as installation:
        retry(installation.tenant(), job.id)
        Site(installation).beat()

    assert site.value("name") == "Canapé"
    assert site.files(site.logidav / "complete") == ["sofas.json"]


def test_an_unreachable_server_is_the_reason_for_waiting(make_installation, tmp_path):
    port = free_port()
    with serve_ftp(tmp_path, port) as served:
        site = Site(make_installation(f'exchange = "{served.url}"'), tmp_path)
    site.edit(name="Sofa", price=1)

    (job,) = site.beat(may_fail=True).left
    assert job.state == "waiting"
    assert f"127.0.0.1:{port}" in job.reason
    assert trace(site.tenant, "A").reason == job.reason

    with serve_ftp(tmp_path, port):
        site.beat()
    assert site.product().state == "live"


def test_an_upload_is_previewed_without_a_write_and_then_taken_in_its_senders_name(site):
    site.send(sofa("A"))
    content = logidav_file(only("A", price=95), sofa("B"), sofa("C", {"color": "Mauve"}))
    path = site.put("upload.json", content, site.installation.folder)

    with preview(site.tenant, "logidav", path, "upload.json") as (contents, results):
        assert contents.count == 3
        assert [saved.result for saved in results] == ["updated", "created", "refused"]
    assert site.product("B") is None

    submit(site.tenant, "logidav", site.tenant.files.put(content), "upload.json", "anna")
    site.beat()
    assert site.value("price") == 95
    assert history(site.tenant, "B")[0].cause.who == "anna"
