import json
from decimal import Decimal

import pytest

from tests.support.importing import ECO_TAX, Importer, new, view

RATES = "SELECT website_id, country, state, value FROM {weee_tax} ORDER BY 1, 2, 3"


@pytest.fixture
def shop(importer, load_structure):
    load_structure(importer.shop, ECO_TAX)
    return importer


def test_a_structure_file_makes_the_attribute_as_magento_does(any_importer, load_structure):
    assert load_structure(any_importer.shop, ECO_TAX)["eco"].result == "created"
    assert load_structure(any_importer.shop, ECO_TAX)["eco"].result == "unchanged"

    statement = (
        "SELECT backend_type, backend_model FROM {eav_attribute} WHERE attribute_code = 'eco'"
    )
    assert any_importer.rows(statement) == [
        ("static", r"Magento\Weee\Model\Attribute\Backend\Weee\Tax")
    ]
    any_importer.take(new(eco="country=fr,value=1,50|country=DE,value=2,website=germany"))
    assert any_importer.rows(RATES) == [(0, "FR", 0, Decimal("1.5")), (2, "DE", 0, 2)]


def test_a_rate_is_added_changed_and_taken_away_alone(shop):
    shop.take(new(eco="country=FR,value=1|country=BE,value=2"))

    assert shop.take({"sku": "A", "eco": "country=FR,value=1.0"}) == {"A": "unchanged"}
    shop.take({"sku": "A", "eco": "country=FR,value=3|country=DE,value=4"})
    assert shop.rows(RATES) == [(0, "BE", 0, 2), (0, "DE", 0, 4), (0, "FR", 0, 3)]
    shop.take({"sku": "A", "eco": "country=BE,value=0"})
    assert [row[1] for row in shop.rows(RATES)] == ["DE", "FR"]
    shop.take({"sku": "A", "eco": "__EMPTY__VALUE__"})
    assert shop.rows(RATES) == []


def test_a_store_views_row_is_about_its_website_alone(shop):
    shop.take(new(eco="country=FR,value=1"), view("de", eco="country=FR,value=2"))
    assert shop.rows(RATES) == [(0, "FR", 0, 1), (2, "FR", 0, 2)]

    shop.take(view("de", eco="__EMPTY__VALUE__"))
    assert shop.rows(RATES) == [(0, "FR", 0, 1)]


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ("1.50", "bad_fixed_tax"),
        ("country=XX,value=1", "unknown_country"),
        ("country=FR", "missing_value"),
        ("country=FR,value=-1", "negative"),
        ("country=FR,value=1|country=FR,value=2", "bad_fixed_tax"),
        ("country=FR,value=1,website=mars", "unknown_website"),
        ("country=US,state=ZZ,value=1", "unknown_region"),
    ],
)
def test_a_bad_tax_refuses_its_product(shop, cell, code):
    assert code in shop.refusal(new(eco=cell))


def test_a_tax_that_the_set_lacks_is_left_out_with_a_warning(shop):
    outcome = shop.load(new(attribute_set_code="Default", eco="country=FR,value=1"))["A"]

    assert [(one.code, one.field) for one in outcome.problems] == [("not_in_attribute_set", "eco")]
    assert shop.rows(RATES) == []


def test_a_region_is_given_and_exported_by_its_code(recorded_shop, load_structure, tmp_path):
    shop = Importer(recorded_shop, tmp_path)
    load_structure(recorded_shop, ECO_TAX)
    shop.take(new(eco="country=US,state=ca,value=5|country=FR,state=75,value=1"))

    statement = (
        "SELECT default_name FROM {weee_tax} JOIN {directory_country_region} ON region_id = state"
    )
    assert sorted(shop.rows(statement)) == [("California",), ("Paris",)]
    export = shop.export()
    assert "country=US,state=CA,value=5" in export.read_text()
    assert shop.take(export, mode="replace") == {"A": "unchanged"}


def test_rests_list_replaces_and_under_a_store_views_route_leaves_other_websites(shop):
    shop.take(new(eco="country=BE,value=1|country=DE,value=2,website=germany"))

    def send(store, *rates):
        product = {"sku": "A", "custom_attributes": [{"attribute_code": "eco", "value": rates}]}
        shop.take(shop.file(json.dumps([{"product": product}]), ".json"), store=store)
        return shop.rows(RATES)

    french = {
        "website_id": "0",
        "country": "FR",
        "state": "0",
        "value": "3.0000",
        "website_value": 3,
    }
    assert send("fr", french) == [(0, "FR", 0, 3), (2, "DE", 0, 2)]
    assert send(None, french) == [(0, "FR", 0, 3)]
    assert send(None) == []


def test_pacemakers_file_has_a_rate_on_each_row(shop):
    shop.take(new(eco="country=BE,value=1"))
    header = "website_code,sku,attribute_code,country_code,region_code,value\n"
    file = shop.file(header + "admin,A,eco,FR,,2.50\ngermany,A,eco,DE,,3\n")
    both = [(0, "FR", 0, Decimal("2.5")), (2, "DE", 0, 3)]

    shop.take(file)
    assert shop.rows(RATES) == [(0, "BE", 0, 1), *both]
    shop.take(file, mode="delete")
    assert shop.rows(RATES) == [(0, "BE", 0, 1)]
    shop.take(file, mode="replace")
    assert shop.rows(RATES) == both


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_an_export_brings_a_deleted_products_taxes_back(shop, kind):
    shop.take(new(eco="country=FR,value=1.125|country=DE,value=2,website=germany"))
    before, export = shop.rows(RATES), shop.export(kind)

    shop.take({"sku": "A"}, mode="delete")
    assert shop.rows(RATES) == []
    shop.take(export)
    assert shop.rows(RATES) == before
