import json

from sqlalchemy import select

from skuway.hub.catalog.tables import products
from skuway.runtime.storage.installation import Installation
from tests.support.hub import Site, only, sofa

RULES = """
[completeness]
required = ["name", "price", "categories"]
families = { Furniture = ["designer"] }
translated = { fr = ["name"] }
"""


def figures(site):
    query = select(products.c.sku, products.c.completeness, products.c.store_completeness)
    with site.tenant.database.read() as connection:
        return {sku: (own, json.loads(stores)) for sku, own, stores in connection.execute(query)}


def test_completeness_goes_by_family_and_store_view(make_site):
    site = make_site(RULES)

    site.send(
        sofa("A"),
        sofa("B", attribute_set_id=4),
        only("B", name="B", store_id=1, attribute_set_id=4),
    )

    assert figures(site) == {
        "A": (75, {"fr": 50, "en": 75, "de": 75}),
        "B": (100, {"fr": 100, "en": 100, "de": 100}),
    }


def test_an_incomplete_product_is_held_until_every_view_that_sells_it_is_complete(make_site):
    site = make_site(RULES + "minimum = 100")
    site.send(sofa("A", {"designer": "Aalto"}), sofa("B", {"designer": "Aalto"}, websiteIds=[2]))
    assert [site.product(sku).state for sku in "AB"] == ["held", "live"]
    assert "store view fr" in site.product("A").problems[0].cause

    site.edit(store="fr", name="Canapé")
    site.beat()

    assert site.product("A").state == "live"


def test_disabling_an_incomplete_product_is_never_held(make_site):
    site = make_site(RULES + "minimum = 100")

    site.send(sofa(status=2))

    assert site.value("status") == 2


def test_new_rules_renew_the_figures_and_free_what_they_no_longer_hold(make_site, each_database):
    site = make_site(RULES + "minimum = 100", database=each_database)
    site.send(sofa("A"), only("B", price=1))

    settings = site.installation.folder / "skuway.toml"
    settings.write_text(settings.read_text().partition("families")[0])
    with Installation.open(settings) as installation:
        Site(installation).beat()

    assert [site.product(sku).state for sku in "AB"] == ["live", "held"]
    assert figures(site)["A"][0] == 100
