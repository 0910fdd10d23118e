import os
import time

import pytest

from skuway.formats.feedback import feedback_name
from skuway.runtime.jobs.records import iter_problems
from tests.support.hub import read_csv

OLD_HEADER = "sku,feedId,availability,shipping_amount,magento_id,type_id\n"
HEADER = "sku,magento_id,version,result,error\n"


@pytest.fixture
def site(make_site, folder_exchange):
    """A hub that runs apart, so that feedback is all it hears of the shop."""
    make_site('worker.sides = ["shop"]', exchange=folder_exchange).beat()
    return make_site('worker.sides = ["hub"]', exchange=folder_exchange)


def answer(site, name, text, **options):
    site.put(name, text.encode(), site.menzzo / "complete")
    return site.beat("feedback", **options)


def sent(site, price=5, **values):
    """Publish a change, and return the name that its feedback must have."""
    site.edit(name="Sofa", price=price, **values)
    return feedback_name(site.export()[0])


def test_a_quoted_comma_shifts_no_column_and_the_magento_id_is_linked(site):
    name = sent(site, url_key="sofa")

    answer(site, name, OLD_HEADER + 'A,"sofas, large",in stock,"12,50",4711,simple\n')

    assert (site.product().state, site.product().magento_id) == ("live", 4711)
    (receipt,) = site.receipts()
    assert (receipt["feedId"], receipt["shipping_amount"]) == ("sofas, large", "12,50")
    assert receipt["url"].endswith("/sofa.html")
    assert (site.files(site.logidav / "finished"), site.stranded()) == ([name], [])


def test_old_feedback_without_an_id_is_a_refusal(site):
    answer(site, sent(site).replace(".csv", ".jsonl.csv"), OLD_HEADER + "A,,,,,simple\n")

    assert site.product().state == "refused"


def test_feedback_that_answers_no_known_file_links_the_id_but_makes_nothing_live(site):
    sent(site)

    answer(site, "updated_other.csv", OLD_HEADER + "A,,,,4711,simple\n")

    assert (site.product().state, site.product().magento_id) == ("sent", 4711)


def test_repeated_feedback_changes_and_overwrites_nothing(site):
    name = sent(site)
    answer(site, name, HEADER + "A,7,1,created,\n")
    finished = site.logidav / "finished" / name
    before = finished.stat().st_mtime_ns, finished.read_bytes()

    answer(site, name, HEADER + "A,7,1,created,\n")

    assert (finished.stat().st_mtime_ns, finished.read_bytes()) == before
    assert (site.files(finished.parent), site.stranded()) == ([name], [])


def test_other_feedback_under_a_used_name_is_kept_beside_the_first(site):
    name = sent(site)
    answer(site, name, HEADER + "A,7,1,created,\n")

    answer(site, name, HEADER + "A,,1,refused,Late and wrong.\n")

    assert [row["result"] for row in site.receipts()] == ["created", "refused"]
    assert (site.product().state, site.product().magento_id) == ("live", 7)


def test_only_its_own_versions_feedback_makes_a_product_live(site):
    first, second = sent(site, price=1), sent(site, price=2)

    answer(site, first, HEADER + "A,7,1,created,\n")
    assert (site.product().state, site.product().live_version) == ("sent", 1)

    answer(site, second, HEADER + "A,7,2,updated,\n")
    assert (site.product().state, site.product().live_version) == ("live", 2)


def test_older_feedback_that_comes_late_undoes_nothing(site):
    first, second = sent(site, price=1), sent(site, price=2)

    answer(site, second, HEADER + "A,8,2,created,\n")
    answer(site, first, HEADER + "A,7,1,created,\n")

    assert (site.product().live_version, site.product().magento_id) == (2, 8)


def test_a_bad_row_is_reported_and_the_others_count(site):
    rows = "B,seven,1,created,\nC,9,1,created,\nA,7,1,created,\n"

    (job,) = answer(site, sent(site), HEADER + rows).ended

    assert site.product().state == "live"
    assert [one.code for one in iter_problems(site.tenant, job.id)] == [
        "bad_feedback",
        "unknown_sku",
    ]
    assert [row["sku"] for row in site.receipts()] == ["B", "C", "A"]


def test_feedback_that_is_cut_short_waits_and_fails_only_in_the_end(site):
    name = sent(site)
    assert answer(site, name, HEADER + "A,7").ended == []

    os.utime(site.menzzo / "complete" / name, (time.time() - 601,) * 2)
    site.beat("feedback", may_fail=True)

    assert read_csv(site.menzzo / f"failed/{name}.report.csv")[0]["code"] == "cut_short"
    assert site.product().state == "sent"
