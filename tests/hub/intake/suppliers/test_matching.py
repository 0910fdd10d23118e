"""Which product a supplier's row is for."""

import pytest

from skuway.hub.catalog.match_index import match_key
from skuway.hub.intake.guards.files import held_differences
from skuway.runtime.jobs import control
from tests.support.suppliers import (
    EAN_ATTRIBUTES,
    Supplier,
    add_own_products,
    codes_of,
    import_into_shop,
    stock_of,
)


@pytest.fixture
def site(make_site):
    site = make_site()
    import_into_shop(site, EAN_ATTRIBUTES, "attributes.csv")
    return site


@pytest.mark.parametrize(
    ("code", "one", "other", "is_same"),
    [
        ("ean", "012345678905", "12345678905", True),
        ("gtin", "04006381333931", "4 006381-333931", True),
        ("article", "04006381333931", "4006381333931", True),
        ("article", "00123", "123", False),
        ("article", "ab-1 ", "AB-1", True),
        ("clean_code", "007", "7", False),
    ],
)
def test_leading_zeros_count_in_all_but_a_gtin(code, one, other, is_same):
    assert (match_key(code, one) == match_key(code, other)) is is_same


def test_a_stock_feed_finds_by_ean_the_products_that_only_the_shop_has(site):
    add_own_products(site, "BAG,Bag,012345678905", "T1,Twin,222", "T2,Other twin,0222", "N,None,")
    feed = Supplier(site, "stock", "ean,stock", "--match-by=ean", "--only=update")
    rows = ("12345678905,3", "222,4", "999,5", "0012345678905,6", "4.00638E+12,1")

    tried = feed.upload(*rows, options=["--dry-run"])
    job = feed.deliver(*rows)

    assert job["counts"] == tried["counts"] == {"updated": 1, "refused": 3, "passed_over": 1}
    assert {("222", "ambiguous_match"), ("0012345678905", "repeated_match")} < codes_of(job)
    assert [stock_of(site, sku)[0] for sku in ("BAG", "T1", "T2", "N")] == [3, 7, 7, 7]
    assert site.value("ean", "BAG") == "012345678905"

    site.edit("T2", ean="999")
    assert feed.deliver("222,4", "999,5", "12345678905,3")["counts"]["updated"] == 2
    assert [stock_of(site, sku)[0] for sku in ("T1", "T2")] == [4, 5]


def test_a_reference_is_never_taken_for_a_sku_when_matching_by_ean(site):
    add_own_products(site, "1001,Bag,111", "RED,Stool,333")
    header = "ref,ean,name,price,color,model"
    acme = Supplier(site, "acme", header, "--match-by=ean", "--vary-by=color")
    rows = ("B,111,Bag,90,,", "R,333,Stool,50,Red,ST", "G,444,Green stool,50,Green,ST")
    acme.deliver(*rows)

    job = acme.deliver(*rows, "1001,555,Oak shelf,20,Blue,ST", ",666,Lamp,5,,")

    assert {("1001", "sku_taken"), (None, "no_match")} <= codes_of(job)
    assert (site.value("name", "1001"), site.value("price", "1001")) == ("Bag", 90)
    assert {one.product for one in site.in_shop("ST").change.variants.put} == {"RED", "G"}
    assert site.in_shop("B") is None


def test_a_first_delivery_that_renames_is_held_and_a_later_row_is_refused(site):
    add_own_products(site, "1001,Bag,", "1002,Hat,", "1003,Lamp,")
    acme = Supplier(site, "acme", "ref,name,price")

    warnings = acme.upload("1001,Oak shelf,80", options=["--dry-run"])["warnings"]
    held = acme.deliver("1001,Oak shelf,80", "NEW,Stool,5")
    assert [one["code"] for one in warnings] == ["guard_renaming"]
    assert (held["state"], site.value("name", "1001"), site.in_shop("NEW")) == ("held", "Bag", None)
    assert [one.after for one in held_differences(site.tenant, held["id"], 9)] == ["Oak shelf"]

    control.approve(site.tenant, held["id"], "anna")
    site.beat()
    later = acme.deliver("1001,Pine shelf,80", "1002,Oak table,80", "1003,LAMP,90", "NEW,Stool,5")

    assert codes_of(later) == {("1002", "sku_taken")}
    assert [site.value("price", sku) for sku in ("1001", "1002", "1003")] == [80, 100, 90]
    assert (site.value("name", "1001"), site.value("name", "1002")) == ("Pine shelf", "Hat")


def test_only_one_kind_of_row_is_taken_and_the_others_are_counted(site):
    add_own_products(site, "OLD,Bag,")
    acme = Supplier(site, "acme", "ref,name,price", "--only=create")

    assert acme.deliver("OLD,Shelf,80", "A,Stool,5")["counts"] == {"created": 1, "passed_over": 1}
    acme.save("--only=update")
    assert acme.deliver("A,Stool,6", "B,Lamp,dear")["counts"] == {"updated": 1, "passed_over": 1}

    assert [site.value("price", "OLD"), site.value("price", "A"), site.in_shop("B")] == [
        100,
        6,
        None,
    ]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--match-by=color"], "cannot be matched by"),
        (["--match-by=ean"], "No column is mapped"),
        (["--only=delete"], "update, create"),
        (["--only=create", "--missing=disable"], "cannot take any off sale"),
        (["--write=nmae=always"], "no field"),
        (["--write=name=never"], "unless-edited"),
        (["--priority=first"], "whole number"),
    ],
)
def test_rules_that_cannot_be_followed_are_not_saved(site, options, said):
    acme = Supplier(site, "acme", "ref,name,price")
    before = acme.run("show", "--json").stdout

    result = acme.run("save", *options)

    assert result.exit_code != 0
    assert said in result.output
    assert acme.run("show", "--json").stdout == before
