from decimal import Decimal

import pytest

from skuway.magento.loader import LoadOptions, load
from skuway.magento.structure.reading import read_structure
from skuway.product.change import Category, Link, TierPrice
from skuway.product.problem import Refused
from skuway.product.validation.canonical import Canonical
from tests.support.loading import change, codes, create, product, put, state

CHANGES = [
    change("A", type_id="Virtual "),
    change("A", type_id="chair"),
    change("A", attribute_set="Nothing"),
    change("A", stock={"qty": 10**8}),
    change("A", stock={"backorders": 3}),
    change("A", "fr", color=None),
    change("A", "fr", name="Lampe", status="Disabled", url_key="Lampe Rouge"),
    change("A", name=None),
    change("A", name="Lamp \N{ELECTRIC LIGHT BULB}"),
    change("A", no_such="1", material=["Steel", "Oak"], release_date="2026-03-15"),
    change("A", price="12.500", links={"related": put(Link("a"))}),
    change("A", tier_prices=put(TierPrice(Decimal(0), Decimal(1)))),
    change("A", categories=put(Category(9999))),
    change("NEW", price=5),
    change("NEW", name="New", type_id="simple"),
    change("NEW", name="New", price=5, must_exist=True),
    product("NEW", store="fr", url_key="new"),
    product("NEW", attribute_set="Default", material=["Oak"], url_key="new"),
]


@pytest.mark.parametrize("given", CHANGES)
def test_a_change_has_the_result_that_the_loader_gives_it(sandbox, given):
    create(sandbox, product("A", color="Red"))
    canonical = Canonical(read_structure(sandbox))
    before, _ = state(sandbox).get(given.sku, (None, None))

    (outcome,) = load(sandbox, [given], LoadOptions())

    if outcome.result == "refused":
        with pytest.raises(Refused) as refusal:
            canonical.checked(given, before)
        assert refusal.value.problem == outcome.problems[0]
        return

    checked = canonical.checked(given, before, with_defaults=True)
    expected = {store: dict(values) for store, values in (before.values if before else {}).items()}
    for store, values in checked.values.items():
        expected.setdefault(store, {}).update(values)
    assert state(sandbox)[given.sku][0].values == expected
    assert checked.problems == outcome.problems


def test_a_new_product_names_no_defaults_unless_they_are_asked_for(sandbox_structure):
    checked = Canonical(sandbox_structure).checked(change("N", "fr", name="Lampe", price=5), None)

    assert checked.values == {"fr": {"name": "Lampe", "price": 5}, "en": {"price": 5}}
    assert (checked.type_id, checked.attribute_set) == (None, None)


def test_the_valid_parts_of_a_change_stay_and_each_wrong_one_is_named(sandbox_structure):
    given = change("A", name="Lamp", price="x", color="Mauve", websites=put("base", "mars"))

    rest = Canonical(sandbox_structure).valid_parts(given)

    assert (rest.values, rest.websites) == ({"admin": {"name": "Lamp"}}, put(1))
    assert codes(rest) == ["not_a_number", "unknown_option", "unknown_website"]


def test_a_new_product_joins_the_only_website(fresh_url):
    from tests.support.shops import open_shop

    with open_shop(fresh_url) as shop:
        create(shop, change("A", name="A", price=1), change("B", name="B", price=1, websites=put()))

        assert [one.websites.put for one, _ in state(shop).values()] == [[1], []]
