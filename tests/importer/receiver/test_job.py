import itertools
import os
import time

import pytest

from skuway.exchange import Tree
from skuway.importer.receiver.job import look_for_files
from skuway.product.change import Action
from skuway.runtime.jobs.records import list_problems
from skuway.runtime.storage.installation import Installation
from tests.support.exchange_servers import free_port
from tests.support.hub import Site, read_csv, sofa


def deliver(site, name, content):
    site.put(name, content, site.menzzo / "pending")
    site.beat()


def quantity(site):
    return site.in_shop().change.stock["qty"]


def sell_down_to(site, amount):
    site.sql("UPDATE {cataloginventory_stock_item} SET qty = ?", amount)
    site.sql("UPDATE {inventory_source_item} SET quantity = ?", amount)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_files_in_any_order_leave_the_latest_value_of_every_field(site, order):
    files = []
    for change in ({"name": "Sofa", "price": 1}, {"stock": {"qty": 5}}, {"price": 3}):
        site.edit(**change)
        files.append(site.export())

    for number in order:
        deliver(site, *files[number])

    assert (site.value("name"), site.value("price"), quantity(site)) == ("Sofa", 3, 5)
    assert (site.product().state, site.product().live_version) == ("live", 3)
    assert sorted(row["version"] for row in site.receipts()) == ["1", "2", "3"]


def test_stock_is_written_once_although_the_shop_has_not_confirmed_it(site):
    site.edit(name="Sofa", price=1, stock={"qty": 5})
    first = site.export()
    site.edit(price=2, stock={"min_qty": 1})
    second = site.export()

    deliver(site, *first)
    sell_down_to(site, 2)
    deliver(site, *second)

    assert (site.value("price"), quantity(site)) == (2, 2)
    assert site.in_shop().change.stock["min_qty"] == 1


def test_confirmed_stock_is_not_sent_again(site):
    site.send(sofa(stock={"qty": 5}))

    site.edit(price=2)

    assert b"qty" not in site.export()[1]


def test_a_refused_change_is_dropped_whole_and_the_next_goes_alone(site):
    site.send(sofa("A", {"url_key": "a"}), sofa("B", {"url_key": "b"}))
    site.edit(url_key="b", stock={"qty": 5})
    site.beat()
    assert (site.product().state, quantity(site)) == ("refused", 0)

    site.edit(url_key="c")
    site.beat()

    assert (site.product().state, site.value("url_key"), quantity(site)) == ("live", "c", 0)


def test_an_older_line_does_not_bring_back_a_deleted_product(site):
    site.edit(name="Sofa", price=1)
    creation = site.export()
    site.edit(action=Action.DELETE)
    site.beat()

    deliver(site, *creation)

    assert site.in_shop() is None
    assert site.receipts()[-1]["result"] == "superseded"


def test_a_file_that_comes_again_is_not_loaded_again_and_makes_no_second_receipt(site):
    site.edit(name="Sofa", price=1, stock={"qty": 5})
    name, content = site.export()
    deliver(site, name, content)
    sell_down_to(site, 2)

    deliver(site, name, content)
    deliver(site, "renamed.jsonl", content)

    assert quantity(site) == 2
    assert [row["result"] for row in site.receipts()] == ["created"]
    assert site.stranded() == []


def test_a_stale_file_in_processing_goes_back_to_pending_and_a_fresh_one_stays(make_site):
    hub = make_site('[worker]\nsides = ["hub"]')
    stale = hub.put("stale.jsonl", b"", hub.menzzo / "processing")
    os.utime(stale, (time.time() - 3601,) * 2)
    hub.put("fresh.jsonl", b"", hub.menzzo / "processing")

    hub.beat("stale-files")

    assert hub.files(hub.menzzo / "pending") == ["stale.jsonl"]
    assert hub.files(hub.menzzo / "processing") == ["fresh.jsonl"]


def test_a_bad_line_is_refused_alone(site):
    lines = (
        b'{"sku": "A", "attributes": {"name": "Sofa", "price": 1}}\n'
        b'{"sku": "B", "version": 4, "channels": "all"}\n'
    )
    site.put("old.jsonl", lines, site.menzzo / "pending")

    site.beat("receiver")

    good, bad = read_csv(site.menzzo / "complete/updated_old.csv")
    assert (good["result"], good["magento_id"]) == ("created", str(site.in_shop().id))
    assert (bad["result"], bad["version"], bad["magento_id"]) == ("refused", "4", "")
    assert "channels" in bad["error"]


def test_a_file_with_a_line_that_names_no_product_fails_and_writes_nothing(site):
    lines = b'{"sku": "A", "attributes": {"name": "Sofa", "price": 1}}\n<html>\n'
    site.put("old.jsonl", lines, site.menzzo / "pending")

    site.beat(may_fail=True)

    assert site.in_shop() is None
    assert read_csv(site.menzzo / "failed/old.jsonl.report.csv")[0]["position"] == "2"


def test_an_unreachable_shop_makes_the_file_wait_with_the_reason(site):
    site.edit(name="Sofa", price=1)
    settings = site.installation.folder / "skuway.toml"
    settings.write_text(f'[shop]\ndatabase = "mysql://user:secret@127.0.0.1:{free_port()}/shop"')
    with Installation.open(settings) as installation:
        (job,) = Site(installation).beat(may_fail=True).left
    assert (job.kind, job.state, site.product().state) == ("receive", "waiting", "sent")
    assert "127.0.0.1" in job.reason
    assert "secret" not in job.reason

    site.beat()

    assert site.product().state == "live"


def test_feedback_that_the_hub_takes_while_it_is_compared_fails_no_job(site, monkeypatch):
    site.edit(name="Sofa", price=1)
    name, content = site.export()
    site.put(name, content, site.menzzo / "pending")
    site.beat("receiver")
    [feedback] = site.menzzo.glob("complete/updated_*")
    download = Tree.download

    def taken_first(tree, path, target):
        if path.endswith(feedback.name):
            monkeypatch.undo()
            feedback.unlink()
        download(tree, path, target)

    monkeypatch.setattr(Tree, "download", taken_first)
    site.put(name, content, site.menzzo / "pending")
    site.beat("receiver")
    site.beat()

    assert Tree.download is download
    assert (site.product().state, site.stranded()) == ("live", [])
    assert list(site.menzzo.glob("failed/*")) == []


def test_a_file_that_the_hub_offers_again_before_its_job_has_run_fails_no_job(site):
    site.edit(name="Sofa", price=1)
    name, content = site.export()
    site.put(name, content, site.menzzo / "pending")
    look_for_files.look(site.tenant)
    (site.menzzo / "processing" / name).rename(site.menzzo / "pending" / name)

    [job] = site.beat("export").ended
    site.beat()

    assert (job.state, site.product().state, site.stranded()) == ("finished", "live", [])


def test_a_file_that_vanishes_before_its_job_has_run_is_only_a_warning(site):
    site.edit(name="Sofa", price=1)
    name, content = site.export()
    site.put(name, content, site.menzzo / "pending")
    look_for_files.look(site.tenant)
    (site.menzzo / "processing" / name).unlink()

    [job] = site.beat("export").ended

    [problem] = list_problems(site.tenant, job.id)
    assert (job.state, problem.code, problem.warning) == ("finished", "file_gone", True)


def test_an_edit_that_is_saved_between_the_plan_and_the_load_stays(site, monkeypatch):
    site.send(sofa(name="First"))
    edits = ["UPDATE {catalog_product_entity_varchar} SET value = 'Ours' WHERE value = 'First'"]

    def edit_once(*_):
        while edits:
            site.sql(edits.pop())

    monkeypatch.setattr("skuway.importer.receiver.loading.fetch_images", edit_once)

    site.send(sofa(name="Second", price=90))

    assert (site.value("name"), site.value("price"), site.product().state) == ("Ours", 90, "live")
