import json

import pytest

from skuway.hub.catalog.history import history
from skuway.hub.catalog.structure import current_structure
from skuway.hub.catalog.waiting import forget_waiting
from skuway.hub.editing.mappings import (
    count_waiting,
    create_in_shop,
    set_mapping,
    unknown_values,
)
from skuway.hub.intake.mapping.terms import Term, TermKind
from skuway.magento.database.shop import open_shop
from skuway.magento.structure.writing import create_options
from skuway.product.change import Action, Category, Members
from skuway.product.problem import Refused
from skuway.runtime.jobs.control import approve
from tests.support.hub import only, sofa


def colour(value):
    return Term(TermKind.OPTION, value, "color")


def map_and_beat(site, term, target):
    count = set_mapping(site.tenant, "logidav", term, target, "anna")
    site.beat()
    return count


def label(site, sku="A"):
    return current_structure(site.tenant).attribute("color").option(site.value("color", sku)).label


def test_one_mapping_releases_all_the_sofas_with_a_colour_that_the_shop_lacks(site, shared):
    dark_red = []
    for path in shared.glob("logidav/sofas-*.json"):
        content = json.loads(path.read_bytes())
        for product in content["products"]:
            for entry in product["customAttributes"]:
                if entry == {"attribute_code": "color", "value": "5"}:
                    entry["value"] = "Dark red"
                    dark_red.append(product["sku"])
        site.put(path.name, json.dumps(content).encode())
    site.beat()

    (unknown,) = unknown_values(site.tenant)
    assert (unknown.value, unknown.products) == ("Dark red", len(dark_red))
    assert unknown.matches[0].label == "Red"
    assert len(site.receipts()) == 812 - len(dark_red) < 812

    assert map_and_beat(site, colour("dark RED"), "Red") == len(dark_red)

    assert len(site.receipts()) == 812
    assert label(site, dark_red[0]) == "Red"
    assert count_waiting(site.tenant) == (0, 0)


def test_every_kind_of_term_waits_and_maps(make_site, each_database):
    site = make_site(database=each_database)
    foreign = sofa("A", {"teinte": "901"}, categories=[902], websiteIds=[903])
    (job,) = site.send(foreign, only("A", name="Canapé", store_id=904), attribute_set_id=900).ended
    assert job.counts == {"waiting": 2}
    assert {row["code"] for row in site.report()} == {"unmapped"}

    for kind, value, target in (
        (TermKind.ATTRIBUTE_SET, "900", "Furniture"),
        (TermKind.ATTRIBUTE, "teinte", "color"),
        (TermKind.CATEGORY, "902", 4),
        (TermKind.WEBSITE, "903", "germany"),
        (TermKind.STORE, "904", "fr"),
    ):
        set_mapping(site.tenant, "logidav", Term(kind, value), target, "anna")
    site.beat()
    assert [(one.attribute, one.value) for one in unknown_values(site.tenant)] == [("color", "901")]
    map_and_beat(site, colour("901"), "Blue")

    held = site.in_shop().change
    assert (held.attribute_set, held.websites.put, held.categories.put[0].reference) == (9, [2], 4)
    assert (label(site), site.value("name"), site.value("name", store="fr")) == (
        "Blue",
        "Sofa A",
        "Canapé",
    )
    version = history(site.tenant, "A")[0]
    assert (version.origin.file, version.cause.job_id) == ("sofas.json", job.id)


def test_a_categorys_closest_match_goes_by_its_own_name(site):
    site.send(sofa(categories=["Default Category/Furnitures"]))

    assert unknown_values(site.tenant)[0].matches[0].label == "Default Category/Furniture"


def test_a_mapping_wins_over_the_shops_own_id(site):
    set_mapping(site.tenant, "logidav", colour("4"), "Green", "anna")

    site.send(sofa("A", {"color": "4"}))

    assert label(site) == "Green"


def test_a_value_that_is_left_out_changes_nothing(site):
    site.send(sofa("A", {"color": "Blue"}))
    site.send(only("A", {"color": "Mauve"}, price=95))

    map_and_beat(site, colour("Mauve"), None)

    assert (label(site), site.value("price")) == ("Blue", 95)


def test_a_released_change_never_overwrites_newer_data_even_if_that_made_no_difference(site):
    site.send(sofa(price=100, name="Old"))
    site.send(only("A", {"color": "Mauve"}, price=90, name="Waiting", weight=3, categories=[4]))
    site.send(only(price=100))
    site.edit(name="Edited", categories=Members([Category(5)]))

    map_and_beat(site, colour("Mauve"), "Red")

    assert [site.value(code) for code in ("price", "name", "weight")] == [100, "Edited", 3]
    assert {one.reference for one in site.in_shop().change.categories.put} == {4, 5}
    assert label(site) == "Red"


def test_within_one_file_the_later_product_wins_whichever_waits(site):
    mauve = {"color": "Mauve"}
    site.send(
        *(sofa("A", mauve, price=1), sofa("A", price=2)),
        *(sofa("B", price=1), sofa("B", mauve, price=2)),
        *(sofa("C", mauve, price=1), sofa("C", {"material": "Teak"}, price=2)),
    )

    map_and_beat(site, Term(TermKind.OPTION, "Teak", "material"), "Oak")
    map_and_beat(site, colour("Mauve"), "Red")

    assert [site.value("price", sku) for sku in "ABC"] == [2, 2, 2]
    assert len({site.value("color", sku) for sku in "ABC"} - {None}) == 1


@pytest.mark.parametrize("order", [("Mauve", "Teal"), ("Teal", "Mauve")])
def test_two_waiting_changes_end_the_same_in_either_order_of_mapping(site, order):
    site.send(sofa("A", {"color": "Mauve"}, price=1, weight=7))
    site.send(sofa("A", {"color": "Teal"}, price=2))

    for value in order:
        map_and_beat(site, colour(value), {"Mauve": "Red", "Teal": "Blue"}[value])

    assert (site.value("price"), site.value("weight"), label(site)) == (2, 7, "Blue")


def test_a_corrected_file_frees_what_waited(site):
    site.send(sofa("A", {"color": "Mauve"}))

    site.send(only("A", {"color": "Red"}))

    assert (site.value("name"), label(site)) == ("Sofa A", "Red")
    assert unknown_values(site.tenant) == []


def test_a_product_deleted_since_does_not_come_back(site):
    site.send(sofa())
    site.send(sofa("A", {"color": "Mauve"}))
    site.edit(action=Action.DELETE)

    map_and_beat(site, colour("Mauve"), "Red")

    assert site.in_shop() is None


def test_what_a_file_left_waiting_can_be_dropped(site):
    (job,) = site.send(sofa("A", {"color": "Mauve"})).ended

    assert forget_waiting(site.tenant, job.id) == 1

    assert unknown_values(site.tenant) == []


def test_an_option_added_in_the_shop_frees_its_products_without_a_restart(site):
    site.send(sofa("A", {"color": "Mauve"}))

    with open_shop(site.tenant.shop_url) as shop:
        create_options(shop, current_structure(site.tenant).attribute("color"), ["Mauve"])
    site.beat()

    assert label(site) == "Mauve"


def test_an_option_and_a_category_can_be_created(site):
    site.send(sofa("A", {"color": "901"}, categories=[902]))
    with pytest.raises(Refused, match="supplier's id"):
        create_in_shop(site.tenant, "logidav", colour("901"), None, "anna")

    create_in_shop(site.tenant, "logidav", colour("901"), "Mauve", "anna")
    create_in_shop(site.tenant, "logidav", Term(TermKind.CATEGORY, "902"), "Outlet/Sofas", "anna")
    site.beat()

    category = current_structure(site.tenant).category(
        site.in_shop().change.categories.put[0].reference
    )
    assert (label(site), category.path) == ("Mauve", ("Default Category", "Outlet", "Sofas"))


def test_a_product_that_is_bad_anyway_is_refused_and_does_not_wait(site):
    site.send(sofa("A", {"color": "Mauve"}, price=-1), sofa("B"))

    assert [row["code"] for row in site.report()] == ["negative"]
    assert unknown_values(site.tenant) == []


def test_a_released_product_keeps_an_edit_made_while_its_file_was_held(make_site):
    site = make_site("guards.logidav.zero_prices = true")
    site.send(sofa("A"), sofa("B"))
    (job,) = site.send(only("A", {"color": "Mauve"}, price=1), only("B", price=0)).left
    site.edit("A", price=70)
    approve(site.tenant, job.id, "anna")
    site.beat()

    map_and_beat(site, colour("Mauve"), "Blue")

    assert (site.value("price"), label(site)) == (70, "Blue")
