from decimal import Decimal

import pytest

from skuway.magento.database.indexers import not_yet_indexed
from skuway.magento.salability import not_for_sale, read_inventory
from skuway.magento.salability.tally import NotForSaleCounts, NotForSaleTally
from skuway.magento.structure.reading import read_structure
from skuway.product.change import (
    BundleOption,
    BundleSelection,
    CustomOption,
    Link,
    SourceItem,
    Variant,
)
from tests.support.loading import change, create, exactly, one_of_each_type, product, put, rows
from tests.support.storefront_rows import (
    add_second_stock,
    product_id,
    reserve,
    run_indexers,
    strand,
    update_on_save,
)

HIDDEN = "Not Visible Individually"


def reasons(shop):
    skus = dict(rows(shop, "SELECT entity_id, sku FROM {catalog_product_entity}"))
    inventory = read_inventory(shop, read_structure(shop))
    with shop.connect() as connection:
        found = not_for_sale(connection, inventory, skus)
    return {skus[id_]: list(map(str, some)) for id_, some in found.items()}


def stocked(sku, **given):
    return product(sku, **({"stock": {"qty": 3}} | given))


def chair(**given):
    colors = ("Red", "Blue")
    variants = put(*(Variant(color, {"color": color}) for color in colors))
    return [
        *(stocked(color, color=color, visibility=HIDDEN) for color in colors),
        product("CHAIR", type_id="configurable", variants=variants, **given),
    ]


def test_a_product_of_each_type_is_for_sale(any_shop, tmp_path):
    create(any_shop, *one_of_each_type(), media=str(tmp_path))
    run_indexers(any_shop)

    assert reasons(any_shop) == {"PLAIN": ["out_of_stock"]}


def test_each_cause_is_named(any_shop):
    backorders = {"qty": 0, "backorders": 1, "use_config_backorders": 0}
    create(
        any_shop,
        *map(stocked, ("FINE", "RESERVED", "PARTLY", "STUCK", "SOURCELESS")),
        stocked("OFF", status=2),
        stocked("NOWHERE", websites=exactly(), stock={"qty": 0}),
        stocked("HIDDEN", visibility=HIDDEN),
        stocked("EBOOK", type_id="downloadable"),
        stocked("ON-ORDER", stock=backorders),
        stocked("UNMANAGED", stock={"qty": 0, "manage_stock": 0, "use_config_manage_stock": 0}),
    )
    run_indexers(any_shop)
    reserve(any_shop, "reserved", 3)
    reserve(any_shop, "PARTLY", 2)
    strand(any_shop, "STUCK")
    rows(any_shop, "DELETE FROM {inventory_source_item} WHERE sku = 'SOURCELESS'")

    assert reasons(any_shop) == {
        "OFF": ["disabled"],
        "NOWHERE": ["no_website", "out_of_stock"],
        "HIDDEN": ["not_visible"],
        "EBOOK": ["no_download"],
        "RESERVED": ["all_reserved"],
        "STUCK": ["stranded"],
        "SOURCELESS": ["no_source"],
    }


def test_one_store_view_that_sells_it_is_enough(sandbox):
    both = put("base", "germany")
    create(sandbox, stocked("A", websites=both, status=2, values={"de": {"status": 1}}))
    create(sandbox, stocked("B", websites=put("germany"), values={"de": {"status": 2}}))

    assert reasons(sandbox) == {"B": ["disabled"]}


def test_a_website_sells_from_its_own_stock(any_shop):
    add_second_stock(any_shop)
    berlin = put(SourceItem("berlin", Decimal(2)))
    german = put("germany")
    create(
        any_shop,
        stocked("PARIS", websites=german),
        product("BERLIN", websites=german, sources=berlin),
        product("SOLD", websites=german, sources=berlin),
        product("FAR", sources=berlin),
    )
    reserve(any_shop, "SOLD", 2, stock_id=2)
    reserve(any_shop, "BERLIN", 2, stock_id=1)

    assert reasons(any_shop) == {
        "PARIS": ["no_source"],
        "SOLD": ["all_reserved"],
        "FAR": ["no_source"],
    }


@pytest.mark.parametrize(
    "given",
    [
        {"status": 2},
        {"websites": exactly("germany")},
        {"custom_options": put(CustomOption("Name", "field", True))},
    ],
)
def test_a_parent_needs_a_child_that_can_be_chosen(sandbox, given):
    create(sandbox, *chair())
    create(sandbox, change("Red", **given))
    assert "CHAIR" not in reasons(sandbox)

    create(sandbox, change("Blue", **given))
    assert reasons(sandbox)["CHAIR"] == ["no_salable_child"]


def test_a_hidden_variant_is_sold_only_through_its_parent(sandbox):
    create(sandbox, *chair(status=2))

    assert reasons(sandbox) == {
        "CHAIR": ["disabled"],
        "Red": ["no_salable_parent"],
        "Blue": ["no_salable_parent"],
    }


def test_a_bundle_needs_each_required_option_and_a_group_is_stranded_with_its_child(sandbox):
    options = [BundleOption(sku, selections=[BundleSelection(sku)]) for sku in "AB"]
    create(
        sandbox,
        stocked("A"),
        stocked("B", status=2),
        product("KIT", type_id="bundle", bundle=put(*options)),
        product("SET", type_id="grouped", links={"associated": put(Link("A"), Link("B"))}),
    )
    run_indexers(sandbox)
    strand(sandbox, "A")

    found = reasons(sandbox)
    assert (found["KIT"], found["SET"]) == (["no_salable_child"], ["stranded"])


def test_an_outcome_says_why_also_when_nothing_changed(any_shop):
    for _ in range(2):
        outcomes = create(any_shop, stocked("A"), stocked("B", status=2))
        assert [one.not_for_sale for one in outcomes] == [[], ["disabled"]]


def waiting(shop):
    ids = {product_id(shop, sku): sku for sku in "AB"}
    with shop.connect() as connection:
        found = not_yet_indexed(connection, shop.tables, ids)
    return {ids[id_]: indexers for id_, indexers in found.items()}


def test_a_change_waits_until_the_indexer_has_passed_its_changelog_row(mariadb):
    create(mariadb, stocked("A"), stocked("B"))
    run_indexers(mariadb)
    create(mariadb, change("A", stock={"qty": 9}))
    assert waiting(mariadb) == {"A": ["cataloginventory_stock", "inventory"]}

    rows(
        mariadb,
        "UPDATE {mview_state} SET version_id = (SELECT MAX(version_id) FROM {inventory_cl})"
        " WHERE view_id = 'inventory'",
    )
    assert waiting(mariadb) == {"A": ["cataloginventory_stock"]}


def test_on_save_a_change_waits_for_the_indexers_that_it_made_invalid(any_shop):
    create(any_shop, stocked("A"), stocked("B"))
    run_indexers(any_shop)
    update_on_save(any_shop)
    rows(any_shop, "UPDATE {catalog_product_entity} SET updated_at = '2020-01-01'")
    rows(any_shop, "UPDATE {indexer_state} SET updated = '2021-01-01'")
    assert waiting(any_shop) == {}

    create(any_shop, change("A", price=4))

    assert waiting(any_shop) == {"A": ["catalog_product_price", "catalogsearch_fulltext"]}


def test_a_load_is_counted_as_it_ends_and_not_batch_by_batch(sandbox):
    changes = [
        *chair(),
        product("LATE"),
        change("LATE", stock={"qty": 1}),
        product("OFF", status=2),
    ]
    tally = NotForSaleTally()
    for outcome in create(sandbox, *changes, batch_size=1):
        tally.add(outcome)

    assert tally.count(sandbox) == NotForSaleCounts(1, {"disabled": 1, "out_of_stock": 1})
