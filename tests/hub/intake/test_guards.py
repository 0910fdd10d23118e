import json
from decimal import Decimal

import pytest

from skuway.hub.intake.guards.files import held_differences
from skuway.runtime.jobs.control import approve, reject
from tests.support.hub import only, sofa
from tests.support.installations import run_command

GUARDS = """
[guards.logidav]
max_price_cut_percent = 50
zero_prices = true
max_disabled_percent = 25
"""
PRICES = (
    "SELECT sku, value FROM {catalog_product_entity} JOIN {catalog_product_entity_decimal}"
    " USING (entity_id) JOIN {eav_attribute} USING (attribute_id) WHERE attribute_code = 'price'"
)


@pytest.fixture
def guarded(make_site):
    site = make_site(GUARDS)
    site.send(*map(sofa, "ABCD"), name="first.json")
    return site


def test_a_file_that_divides_the_sofas_prices_by_100_is_held_approved_and_undone(make_site, shared):
    site = make_site(GUARDS)
    products = [
        product
        for path in shared.glob("logidav/sofas-*.json")
        for product in json.loads(path.read_bytes())["products"]
    ]
    site.send(*products)
    before = dict(site.sql(PRICES))

    (job,) = site.send(*(one | {"price": one["price"] / 100} for one in products)).left
    assert (job.state, "812" in job.reason) == ("held", True)
    assert len(held_differences(site.tenant, job.id, 1000)) == 812
    assert dict(site.sql(PRICES)) == before

    approve(site.tenant, job.id, "anna")
    site.beat()
    assert dict(site.sql(PRICES)) == {sku: Decimal(price) / 100 for sku, price in before.items()}

    assert run_command(site.installation, "undo", job.id).exit_code == 0
    site.beat()
    assert dict(site.sql(PRICES)) == before


@pytest.mark.parametrize(
    ("products", "guard"),
    [
        ([only(price=50), only("B", status=2), sofa("E", status=2)], None),
        ([only(price=49.99)], "guard_price_cut"),
        ([only(price=10, store_id=3)], "guard_price_cut"),
        ([only("A", {"special_price": 1})], "guard_price_cut"),
        ([only("A", {"color": "Mauve"}, price=1)], "guard_price_cut"),
        ([only(price=0)], "guard_zero_price"),
        ([sofa("E", price=0)], "guard_zero_price"),
        ([only("A", status=2), only("B", status=2)], "guard_disabling"),
    ],
)
def test_each_guard_holds_what_it_should(guarded, products, guard):
    held = guarded.send(*products).left

    found = {one.guard for job in held for one in held_differences(guarded.tenant, job.id, 9)}
    assert found == ({guard} if guard else set())


def test_later_files_pass_a_held_one_which_fails_with_its_report_if_rejected(guarded):
    (job,) = guarded.send(only(price=1)).left
    guarded.send(only(price=95), name="corrected.json")
    assert guarded.value("price") == 95

    reject(guarded.tenant, job.id, "anna")
    guarded.beat()

    assert guarded.value("price") == 95
    assert [row["cause"] for row in guarded.report(stage="failed")] == [
        "The price would fall from 100 to 1.",
        "Rejected by anna.",
    ]


def test_an_approved_file_keeps_an_edit_made_while_it_was_held(guarded):
    (job,) = guarded.send(only("A", price=1), only("B", price=1)).left
    guarded.edit("A", price=70)

    approve(guarded.tenant, job.id, "anna")
    guarded.beat()

    assert [guarded.value("price", sku) for sku in "AB"] == [70, 1]
    assert guarded.stranded() == []
