"""What must hold for a full product of every type."""

from decimal import Decimal

import pytest
from msgspec.structs import replace

from skuway.product.change import Action, ProductChange
from tests.support.loading import change, create, one_of_each_type, product, rows, run, state

SKUS = [one.sku for one in one_of_each_type()]


@pytest.fixture
def media(tmp_path):
    return str(tmp_path / "media")


@pytest.fixture
def shop(any_shop, media):
    outcomes = create(any_shop, *one_of_each_type(), media=media)
    assert {one.result for one in outcomes} == {"created"}
    return any_shop


def test_the_same_changes_again_write_no_row_and_no_file(shop, any_shop_url, checksums, tmp_path):
    before, files = checksums(any_shop_url), sorted(tmp_path.glob("media/**/*"))

    outcomes = create(shop, *one_of_each_type(), media=str(tmp_path / "media"))

    assert {one.result for one in outcomes} == {"unchanged"}
    assert checksums(any_shop_url) == before
    assert sorted(tmp_path.glob("media/**/*")) == files


@pytest.mark.parametrize("action", [Action.UPSERT, Action.REPLACE])
def test_what_is_read_from_the_shop_goes_back_unchanged(shop, action):
    read = [replace(one, action=action) for one, _ in state(shop).values()]

    outcomes = create(shop, *read, dry_run=True)

    assert {one.sku: one.differences for one in outcomes} == {sku: [] for sku in SKUS}
    assert {one.result for one in create(shop, *read)} == {"unchanged"}


def test_an_update_changes_nothing_that_it_does_not_name(shop):
    expected = state(shop)
    priced = [sku for sku in SKUS if sku not in ("SET", "CHAIR")]
    for sku, (whole, _) in expected.items():
        whole.values["admin"]["name"] = "Renamed"
        if sku in priced:
            whole.values["admin"]["price"] = Decimal(77)
        if sku in ("RED", "BLUE", "SERVICE", "MANUAL"):
            whole.stock["qty"] = whole.sources.put[-1].quantity = Decimal(3)

    create(shop, *(change(sku, name="Renamed") for sku in SKUS))
    create(shop, *(change(sku, price=Decimal(77)) for sku in priced))
    create(shop, *(change(sku, stock={"qty": 3}) for sku in SKUS if sku != "PLAIN"))

    assert state(shop) == expected


def test_deleting_every_product_leaves_no_row_of_them(any_shop, media):
    def counts():
        tables = [one for one in any_shop.tables if not one.endswith(("_cl", "sqlite_sequence"))]
        return {one: rows(any_shop, f"SELECT COUNT(*) FROM {{{one}}}") for one in tables}

    before = counts()
    create(any_shop, *one_of_each_type(), media=media)

    outcomes = create(any_shop, *(ProductChange(sku, Action.DELETE) for sku in SKUS))

    assert {one.result for one in outcomes} == {"deleted"}
    assert counts() == before


def test_a_replacement_keeps_only_the_id_and_the_stock(shop):
    ids = rows(shop, "SELECT entity_id, sku FROM {catalog_product_entity} ORDER BY 1")
    plain = state(shop)["PLAIN"][0]

    create(shop, *(product(sku, action=Action.REPLACE, type_id="simple") for sku in SKUS))

    assert rows(shop, "SELECT entity_id, sku FROM {catalog_product_entity} ORDER BY 1") == ids
    for sku, (whole, _) in state(shop).items():
        values = plain.values["admin"] | {"name": f"Name {sku}", "url_key": f"name-{sku.lower()}"}
        kept = {"stock": whole.stock, "sources": whole.sources}
        assert whole == replace(plain, sku=sku, values={"admin": values}, **kept)
    assert state(shop)["RED"][0].stock["qty"] == 5
    assert rows(shop, "SELECT * FROM {catalog_product_relation}") == []
    assert rows(shop, "SELECT MAX(has_options) FROM {catalog_product_entity}") == [(0,)]


def test_products_that_ask_the_buyer_to_choose_are_flagged(shop):
    statement = "SELECT sku, required_options FROM {catalog_product_entity} WHERE has_options = 1"

    assert dict(rows(shop, statement)) == {"SERVICE": 0, "CHAIR": 1, "KIT": 1}


def test_a_dry_run_of_new_products_writes_nothing(any_shop, any_shop_url, checksums, tmp_path):
    before = checksums(any_shop_url)
    changes = reversed(one_of_each_type())

    outcomes = create(any_shop, *changes, media=str(tmp_path / "media"), dry_run=True, batch_size=2)

    assert {(one.result, one.product_id) for one in outcomes} == {("created", None)}
    assert checksums(any_shop_url) == before
    assert not (tmp_path / "media").exists()
    after = {(one.sku, each.field): each.after for one in outcomes for each in one.differences}
    assert after["CHAIR", "variants"] == ["RED", "BLUE"]
    assert after["KIT", "bundle"] == ["Seat (select, required): RED × 1 by default, BLUE × 1"]
    assert after["RED", "tier_prices"] == ["from 5: 9", "from 9: 20% off, Wholesale, germany"]
    assert after["RED", "upsell"] == ["PLAIN (position 1)"]


def test_the_states_before_and_after_are_handed_over_before_the_commit(shop):
    before, kept = state(shop), []

    def keep(outcomes):
        kept.extend(outcomes)
        assert state(shop) == before

    changes = [change("RED", price=Decimal(1)), change("BLUE"), product("NEW")]
    run(shop, *changes, ProductChange("SET", Action.DELETE), keep_earlier=keep)

    after = state(shop)
    assert {one.sku: (one.earlier, one.written) for one in kept} == {
        "RED": (before["RED"][0], after["RED"][0]),
        "NEW": (None, change("NEW", status=1)),
        "SET": (before["SET"][0], None),
    }
