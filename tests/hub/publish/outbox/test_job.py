import json
from datetime import timedelta

from sqlalchemy import update

from skuway.hub.catalog.outbox_tables import exports
from skuway.hub.catalog.rows import state_counts
from skuway.hub.catalog.tables import outbox
from skuway.hub.publish.overview import answers_by_day, backlog
from skuway.hub.publish.trace import trace
from skuway.runtime.storage.installation import Installation
from skuway.runtime.tables import now
from tests.support.hub import Site, only, sofa


def test_changes_wait_while_the_connector_is_off(make_site):
    site = make_site("[menzzo]\nenabled = false")
    site.send(sofa())
    assert site.files(site.menzzo / "pending") == []
    assert backlog(site.tenant)[0] == 1
    assert "switched off" in trace(site.tenant, "A").reason

    settings = site.installation.folder / "skuway.toml"
    settings.write_text("")
    with Installation.open(settings) as installation:
        Site(installation).beat()

    assert (site.product().state, backlog(site.tenant)) == ("live", (0, None))


def test_a_product_without_a_name_is_held_with_its_reason_until_it_has_one(site):
    site.send(only(price=10, stock={"qty": 3}))
    assert (site.product().state, site.product().problems[0].code) == ("held", "no_name")
    assert site.in_shop() is None

    site.send(only(name="Sofa"))

    assert (site.value("price"), site.in_shop().change.stock["qty"]) == (10, 3)


def test_a_failed_upload_settles_nothing_and_its_job_does_not_finish(site):
    site.edit(name="Sofa", price=1)
    in_the_way = site.put("pending", b"", site.menzzo)

    (job,) = site.beat("export").left
    assert (job.state, site.product().state, backlog(site.tenant)[0]) == ("waiting", "saved", 1)

    in_the_way.unlink()
    site.beat()
    assert [row["sku"] for row in site.receipts()] == ["A"]


def test_a_change_that_commits_behind_later_ones_is_exported_all_the_same(site):
    site.edit("A", name="First", price=1)
    site.export()
    site.edit("B", name="Late", price=1)
    with site.tenant.database.write() as connection:
        connection.execute(update(outbox).values(id=0, at=now().replace(year=2000)))

    assert json.loads(site.export()[1])["sku"] == "B"


def test_several_changes_go_out_as_one_line_of_the_latest_version(site):
    for price in (1, 2, 3):
        site.edit(name="Sofa", price=price)

    line = json.loads(site.export()[1])

    assert (line["version"], line["attributes"]["price"]) == (3, 3)
    assert site.product().state == "sent"


def test_a_large_backlog_is_split_into_files(make_site):
    site = make_site("[menzzo]\nproducts_per_file = 2")

    site.send(*map(sofa, "ABCDE"))

    assert len(site.files(site.logidav / "finished")) == 3
    assert sorted(row["sku"] for row in site.receipts()) == list("ABCDE")


def test_a_file_that_was_lost_on_its_way_is_sent_again(site):
    site.edit(name="Sofa", price=1)
    name, _ = site.export()
    assert site.beat().ended == []

    with site.tenant.database.write() as connection:
        connection.execute(update(exports).values(sent_at=now() - timedelta(hours=2)))
    site.beat()

    assert site.product().state == "live"
    assert site.files(site.menzzo / "complete") == [name]


def test_an_attribute_or_category_deleted_from_the_shop_does_not_block_its_products(site):
    site.send(sofa("A", {"designer": "Aalto"}, categories=[3, 8]))
    site.sql("DELETE FROM {eav_attribute} WHERE attribute_code = 'designer'")
    site.sql("DELETE FROM {catalog_category_entity} WHERE entity_id = 8")
    site.beat()

    site.send(only(price=95))

    assert (site.product().state, site.value("price")) == ("live", 95)


def test_the_overview_counts_what_is_live_refused_and_held(make_site, each_database):
    site = make_site(database=each_database)
    site.send(sofa("A", {"url_key": "one"}), only("C", price=1))
    site.send(sofa("B", {"url_key": "one"}))

    counts = {state: count for state, count in state_counts(site.tenant).items() if count}

    assert counts == {"live": 1, "refused": 1, "held": 1}
    assert [day[1:] for day in answers_by_day(site.tenant, 2)] == [(0, 0), (1, 1)]
