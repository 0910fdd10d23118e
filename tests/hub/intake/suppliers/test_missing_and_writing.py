"""A supplier's products that a delivery lacks, and when each field is written."""

from skuway.hub.catalog.search.finder import Finder, Selection
from skuway.runtime.jobs import control
from tests.support.hub import sofa
from tests.support.installations import run_command
from tests.support.suppliers import Supplier, codes_of, stock_of

HEADER = "ref,name,price,stock"


def rows(*skus):
    return [f"{sku},Stool {sku},10,5" for sku in skus]


def found(site, *filters):
    return sorted(Finder(site.tenant, Selection(filters=filters)).skus())


def statuses(site, skus):
    return [site.value("status", sku) for sku in skus]


def test_missing_products_are_kept_and_listed(make_site, each_database):
    site = make_site(database=each_database)
    site.send(sofa("L"))
    acme = Supplier(site, "acme", HEADER)
    acme.deliver(*rows("A", "B", "C"))

    tried = acme.upload(*rows("A"), options=["--dry-run"])
    assert (tried["counts"]["missing"], found(site, "missing_from!=")) == (2, [])
    job = acme.deliver(*rows("A"), "C,Stool C,dear,5")

    assert (job["counts"]["missing"], ("B", "missing") in codes_of(job)) == (1, True)
    assert (stock_of(site, "B"), site.value("status", "B")) == ((5, True), 1)
    assert found(site, "supplier=acme") == ["A", "B", "C"]
    assert (found(site, "supplier!=acme"), found(site, "missing_from=acme")) == (["L"], ["B"])

    assert "missing" not in acme.deliver(*rows("A", "B", "C"))["counts"]
    assert found(site, "missing_from=acme") == []


def test_a_missing_product_goes_out_of_stock_and_comes_back(site):
    counted = Supplier(site, "counted", HEADER, "--missing=out-of-stock")
    priced = Supplier(site, "priced", "ref,name,price", "--missing=out-of-stock")
    counted.deliver(*rows("A", "B", "C"))
    priced.upload("P,Pouf,10", "Q,Lamp,10")
    site.send({"sku": "Q", "stock": {"qty": 3, "is_in_stock": True}})

    counted.upload(*rows("A"))
    priced.deliver("P,Pouf,10")
    assert [stock_of(site, sku) for sku in "ABQ"] == [(5, True), (0, False), (3, False)]

    counted.upload(*rows("A", "B"), "C,Stool C,10,0")
    priced.deliver("P,Pouf,10", "Q,Lamp,10")
    assert [stock_of(site, sku) for sku in "BCQ"] == [(5, True), (0, False), (3, True)]
    counted.deliver(*rows("A", "B", "C"))
    assert stock_of(site, "C") == (5, True)


def test_only_what_an_absence_disabled_is_enabled_again(site):
    acme = Supplier(site, "acme", HEADER, "--missing=disable")
    acme.deliver(*rows(*"ABCD"))
    site.edit("C", status=2)

    job = acme.deliver(*rows("A"))
    assert (statuses(site, "ABCD"), job["counts"]["missing"]) == ([1, 2, 2, 2], 3)

    site.edit("D", status=1)
    acme.deliver(*rows("A"))
    assert statuses(site, "BD") == [2, 1]

    acme.deliver(*rows(*"ABCD"))
    assert statuses(site, "ABCD") == [1, 1, 2, 1]


def test_a_feed_that_is_cut_short_is_held_and_overtakes_no_later_one(site):
    skus = [f"S{number}" for number in range(24)]
    acme = Supplier(site, "acme", HEADER, "--missing=disable")
    acme.deliver(*rows(*skus))

    short = acme.deliver(*rows(*skus[:3]))
    assert (short["state"], "21 of 24" in short["reason"]) == ("held", True)
    assert len(found(site, "status=1")) == 24

    last = acme.deliver(*rows(*skus[:-1]))
    control.approve(site.tenant, short["id"], "anna")
    site.beat()
    assert found(site, "status=0") == found(site, "missing_from=acme") == [skus[-1]]

    assert run_command(site.installation, "undo", last["id"]).exit_code == 0
    site.beat()
    assert site.value("status", skus[-1]) == 1


def test_a_file_whose_rows_are_all_refused_takes_nothing_off_sale(site):
    acme = Supplier(site, "acme", HEADER, "--missing=disable")
    acme.deliver(*rows("A"))

    assert acme.deliver("X,Stool,dear,5")["state"] == "failed"
    assert site.value("status", "A") == 1


def test_each_field_is_written_by_its_rule(site):
    rules = ("name=always", "price=unless-edited", "description=new-only", "qty=new-only")
    acme = Supplier(site, "acme", f"{HEADER},description", *(f"--write={one}" for one in rules))
    acme.deliver("A,Stool,10,5,First", "B,Pouf,10,5,First")
    site.edit("A", name="My stool", price=15)

    job = acme.deliver("A,Stool,12,9,Second", "B,Pouf,12,9,Second", "C,Lamp,12,9,Second")

    seen = [[site.value(code, sku) for code in ("name", "price", "description")] for sku in "ABC"]
    assert seen == [["Stool", 15, "First"], ["Pouf", 12, "First"], ["Lamp", 12, "Second"]]
    assert ([stock_of(site, sku)[0] for sku in "AC"], job["counts"]["suggested"]) == ([5, 9], 1)
