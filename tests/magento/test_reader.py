from decimal import Decimal

import pytest

from skuway.magento import reader
from skuway.magento.reader import read_products
from skuway.magento.structure.reading import read_structure
from skuway.product.change import Category, Image, Link, Members, TierPrice, Variant
from tests.support.loading import create, one_of_each_type, product, results, rows, state


@pytest.fixture
def filled(any_shop, tmp_path):
    create(any_shop, *one_of_each_type(), media=str(tmp_path))
    return any_shop


def read(shop, skus=None, **narrowing):
    found = read_products(shop, read_structure(shop), skus, **narrowing)
    return {one.change.sku: one for one in found}


def test_a_product_is_read_with_its_values_in_every_scope(filled):
    red = read(filled)["RED"]

    values = red.change.values
    assert (values["admin"]["color"], values["admin"]["material"]) == (4, [11, 12])
    assert (str(values["admin"]["price"]), values["admin"]["release_date"]) == ("10", "2026-03-15")
    assert values["fr"] == {"name": "Nom RED", "delivery_time": "3 jours"}
    assert values["en"] == {"delivery_time": "3 jours"}
    assert "image" not in values["admin"]
    assert red.change.categories == Members([Category(3, 3)], exact=True)
    assert red.change.links["upsell"] == Members([Link("PLAIN", 1)], exact=True)
    assert red.change.tier_prices.put == [
        TierPrice(Decimal(5), Decimal(9), website=0),
        TierPrice(Decimal(9), percent=Decimal(20), website=2, group=2),
    ]
    assert [(one.label, one.roles) for one in red.change.images.put] == [
        ("Front", ["image", "thumbnail"]),
        (None, []),
    ]
    assert red.url_paths["de"] == "name-red.html"


def test_each_type_is_read_with_its_own_parts(filled):
    found = {sku: one.change for sku, one in read(filled).items()}

    assert [axis.attribute for axis in found["CHAIR"].axes.put] == ["color"]
    assert Variant("BLUE", {"color": 5}) in found["CHAIR"].variants.put
    [seat] = found["KIT"].bundle.put
    assert [(one.sku, one.is_default) for one in seat.selections] == [
        ("RED", True),
        ("BLUE", False),
    ]
    assert found["SET"].links["associated"].put[0].quantity == 2
    engraving, wrap = found["SERVICE"].custom_options.put
    assert (engraving.price, engraving.max_characters) == (5, 20)
    assert [choice.title for choice in wrap.choices] == ["Gold", "Plain"]
    assert found["MANUAL"].download_links.put[0].url == "https://example.com/a.pdf"
    assert found["MANUAL"].download_samples.put[0].title == "Page"


def test_loading_what_was_read_writes_nothing(filled, any_shop_url, checksums, tmp_path):
    file = read(filled)["RED"].change.images.put[1].source
    in_french = Image(file, label="Côté", roles=["thumbnail"], store="fr")
    late = product("RED", available_at="2026-07-01 10:30:00", images=Members([in_french]))
    create(filled, late, media=str(tmp_path))
    before = checksums(any_shop_url)

    again = results(filled, *(one.change for one in read(filled).values()))

    assert set(again.values()) == {"unchanged"}
    assert checksums(any_shop_url) == before
    assert read(filled)["RED"].change.values["admin"]["available_at"] == "2026-07-01 08:30:00+00:00"


def test_what_is_read_from_one_shop_makes_the_same_products_in_another(sandbox, mariadb, tmp_path):
    create(sandbox, *one_of_each_type(), media=str(tmp_path))

    create(mariadb, *(one.change for one in read(sandbox).values()), media=str(tmp_path))

    assert state(mariadb) == state(sandbox)


def test_skus_match_without_case_but_with_accents(any_shop):
    create(any_shop, product("Cafe"), product("Other"))

    assert list(read(any_shop, [" CAFE ", "absent", "🛋"])) == ["Cafe"]
    assert list(read(any_shop, ["Café"])) == []


def test_only_the_named_attributes_and_aspects_are_read(filled):
    [red] = read(filled, ["RED"], attributes=["price", "image"], aspects={"values"}).values()

    assert red.change.values["admin"].keys() == {"price", "image"}
    assert (red.change.stock, red.change.images, red.url_paths) == ({}, None, {})


def test_batches_leave_no_product_out(sandbox, monkeypatch):
    create(sandbox, *(product(f"P{number}") for number in range(7)))
    monkeypatch.setattr(reader, "BATCH_SIZE", 3)

    listed = [sku for (sku,) in rows(sandbox, "SELECT sku FROM {catalog_product_entity}")]
    assert sorted(read(sandbox)) == sorted(read(sandbox, listed)) == sorted(listed)


def test_loading_back_what_magento_itself_wrote_writes_nothing(
    shared, recorded_database, recorded_shop
):
    # Each case's last step through the REST API holds all that the steps before it wrote.
    cases = (sorted(case.glob("rest-*/before.sql")) for case in shared.glob("magento/cases/*"))
    recorded = [steps[-1] for steps in cases if steps]
    changed = []
    for script in recorded:
        recorded_database.reset()
        recorded_database.run(script.read_text(encoding="utf-8"))

        # Stock is left out: the loader takes a product without any out of stock.
        found = read(recorded_shop, aspects=reader.ASPECTS - {"stock", "sources"})
        assert found
        again = results(recorded_shop, *(one.change for one in found.values()))
        changed += [(sku, result) for sku, result in again.items() if result != "unchanged"]

    assert recorded
    # Magento took an option id that does not exist.
    assert changed == [("BAD-OPT", "unknown_option")]
