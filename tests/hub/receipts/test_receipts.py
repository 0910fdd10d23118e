import json

import pytest

from skuway.formats.feedback import feedback_name
from skuway.hub.editing.decisions import Chosen, decide
from skuway.hub.editing.mappings import set_mapping
from skuway.hub.intake.dry_run import request_dry_run, start_for_real
from skuway.hub.intake.mapping.terms import Term, TermKind
from skuway.hub.intake.uploads import Upload
from skuway.hub.receipts.reading import list_rows, open_refusals, receipt_of
from skuway.runtime.jobs.records import get_job, list_jobs, list_problems
from skuway.undo import start_undo
from tests.support.hub import logidav_file, only, read_csv, sofa
from tests.support.image_server import image_bytes
from tests.support.installations import run_command

MAUVE = Term(TermKind.OPTION, "Mauve", "color")


def stocked(sku, attributes=None, **members):
    return sofa(sku, attributes, stock={"qty": 3}, **members)


def last_file(site):
    return list_jobs(site.tenant, kinds=["intake"], limit=1)[0]


def finished_rows(site):
    paths = sorted(site.logidav.glob("finished/*"), key=lambda path: path.stat().st_mtime_ns)
    return [row for path in paths for row in read_csv(path)]


def statuses(site, job):
    rows = list_rows(site.tenant, get_job(site.tenant, job.id), limit=100)
    return {row.sku: row.status for row in rows}


@pytest.fixture
def site(make_site, each_database):
    return make_site(database=each_database)


@pytest.fixture
def mixed_file(site):
    """A row of each kind, for a shop that already has three products."""
    site.send(stocked("SAME"), stocked("CHEAP"), stocked("OWNER", {"url_key": "taken"}))
    return logidav_file(
        stocked("NEW"),
        stocked("SAME"),
        sofa("EMPTY"),
        only("CHEAP", price=1),
        stocked("MAUVE", {"color": "Mauve"}),
        stocked("BAD", price="cheap"),
        stocked("RIVAL", {"url_key": "taken"}),
        only("NAMELESS", price=5),
    )


AT_FIRST = {
    "NEW": "live",
    "SAME": "live",
    "EMPTY": "not_for_sale",
    "CHEAP": "held",
    "MAUVE": "waiting",
    "BAD": "refused",
    "RIVAL": "refused",
    "NAMELESS": "held",
}


def test_a_dry_run_foretells_the_receipt_and_it_follows_each_decision(site, mixed_file):
    tenant = site.tenant
    upload = Upload("logidav", "mixed.json", tenant.files.put(mixed_file))
    tried = get_job(tenant, request_dry_run(tenant, upload, "anna"))
    site.beat()
    assert statuses(site, tried) == AT_FIRST

    job = get_job(tenant, start_for_real(tenant, tried.id, "anna"))
    site.beat()
    assert statuses(site, job) == AT_FIRST
    assert receipt_of(tenant, job) == receipt_of(tenant, tried)
    assert receipt_of(tenant, job).not_for_sale == {"out_of_stock": 1}

    # What the shop refused is the file's own problem, at the file's own row.
    counts = {"created": 3, "unchanged": 2, "refused": 2, "waiting": 1, "held": 1}
    assert get_job(tenant, job.id).counts == counts
    (refusal,) = [one for one in list_problems(tenant, job.id) if one.sku == "RIVAL"]
    assert (str(refusal.origin), refusal.field) == ("mixed.json, item 7", "url_key")

    set_mapping(tenant, "logidav", MAUVE, "Red", "anna")
    decide(tenant, Chosen(is_held=True), "anna", write=True)
    assert statuses(site, job)["CHEAP"] == "on_its_way"
    site.beat()
    assert statuses(site, job) == AT_FIRST | {"CHEAP": "live", "MAUVE": "live"}
    counts = {"created": 4, "updated": 1, "unchanged": 1, "refused": 2, "held": 1}
    assert get_job(tenant, job.id).counts == counts

    start_undo(tenant, job.id, "anna")
    site.beat()
    undone = {sku for sku, status in statuses(site, job).items() if status == "undone"}
    assert undone >= {"NEW", "EMPTY", "CHEAP", "MAUVE"}
    assert (statuses(site, job)["SAME"], statuses(site, job)["RIVAL"]) == ("live", "refused")


def test_logidav_gets_a_row_for_every_sku_that_it_sent(site, mixed_file):
    earlier = finished_rows(site)
    site.put("mixed.json", mixed_file)

    site.beat()

    rows = finished_rows(site)[len(earlier) :]
    assert sorted((row["sku"], row["result"]) for row in rows) == [
        ("BAD", "refused"),
        ("CHEAP", "held"),
        ("EMPTY", "created"),
        ("MAUVE", "waiting"),
        ("NAMELESS", "held"),
        ("NEW", "created"),
        ("RIVAL", "refused"),
        ("SAME", "unchanged"),
    ]
    by_sku = {row["sku"]: row for row in rows}
    assert "cheap" in by_sku["BAD"]["error"]
    assert by_sku["SAME"] == earlier[0] | {"result": "unchanged", "version": ""}


def test_an_unchanged_products_row_names_its_image_as_the_first_did(make_site, image_server):
    site = make_site('images.allowed_hosts = ["127.0.0.1"]')
    image_server.serve("/a.png", image_bytes("red", "PNG"))
    product = stocked("A", images=[image_server.url("/a.png")])

    for _ in range(3):
        site.send(product)

    first, *later = finished_rows(site)
    assert first["image"].endswith(".png")
    assert later == [first | {"result": "unchanged", "version": ""}] * 2


def test_a_refused_row_needs_a_person_until_its_product_is_sent_right(site):
    site.send(sofa("A", price="cheap"), sofa("B", price="cheap"), sofa("C"))
    since = last_file(site).created_at
    assert open_refusals(site.tenant, since) == {last_file(site).id: 2}

    site.send(sofa("A"), sofa("B", price="dear"))
    assert open_refusals(site.tenant, since) == {last_file(site).id: 1}

    site.send(sofa("B"))
    assert open_refusals(site.tenant, since) == {}


def test_a_rejected_price_is_no_longer_said_to_be_held(make_site):
    site = make_site()
    site.send(stocked("A"))
    site.send(only("A", price=1))

    decide(site.tenant, Chosen(is_held=True), "anna", write=False)

    (row,) = list_rows(site.tenant, last_file(site), limit=1)
    assert row.status == "live"
    assert "rejected" in row.problems[0].remedy


def test_held_prices_are_notified_once(make_site, hook):
    site = make_site(f'notify.webhook_url = "{hook.url}"\nnotify.webhook_secret = "a test secret"')
    site.send(sofa("A"), sofa("B"))

    for _ in range(2):
        site.send(only("A", price=0), only("B", price=1), name="cheap.json")

    ((_, body),) = hook.posts
    event = json.loads(body)
    assert (event["event"], event["count"]) == ("values_held", 2)
    assert event["job"]["title"] == "Take in cheap.json"


def test_the_command_line_shows_the_same_receipt(make_site):
    site = make_site()
    site.send(stocked("A", {"url_key": "a"}), stocked("B", {"url_key": "a"}), sofa("C"))

    shown = run_command(site.installation, "job", "show", str(last_file(site).id)).output

    assert "The rows are: 1 live, 1 not for sale, 1 refused. Not for sale: 1 out of stock." in shown
    assert "sofas.json, item 2 (SKU B), url_key" in shown


def test_a_refusal_by_another_receiver_reaches_the_files_row(make_site):
    site = make_site()
    site.put("sofas.json", logidav_file(sofa("A"), sofa("B")))
    site.beat("intake")
    name, _ = site.export()
    assert statuses(site, last_file(site)) == {"A": "on_its_way", "B": "on_its_way"}

    site.put(feedback_name(name), b"sku,magento_id\nB,\n", site.menzzo / "complete")
    site.beat("feedback")

    assert statuses(site, last_file(site)) == {"A": "on_its_way", "B": "refused"}
    (problem,) = list_problems(site.tenant, last_file(site).id)
    assert str(problem) == "sofas.json, item 2 (SKU B): The shop gave no id for it."
