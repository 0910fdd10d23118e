"""A row that is set aside has the outcome that loading it would give."""

import csv
import random
from contextlib import closing

import pytest

from skuway.formats.inputs import open_input
from skuway.formats.options import ReadOptions
from skuway.importer.direct import Import
from skuway.magento.destination import LoadOptions, open_destination
from tests.support.plain_shop import PlainShop
from tests.support.shop_staff import Staff

CHAIRS, SALE = "Default Category/Furniture/Chairs", "Default Category/Sale"
OTHER_CELLS = [
    *(("price", one) for one in ("10.5", "10,50", "11", "-1", "ask", "", "__EMPTY__VALUE__")),
    *(("name", one) for one in ("name", "#N/A", " ", "x" * 300)),
    *(("qty", one) for one in ("5.0", "0", "6", "", "many")),
    *(("categories", one) for one in (SALE, f"{CHAIRS},{SALE}", "__EMPTY__VALUE__", "")),
    *(("additional_attributes", f"{one}=Aalto") for one in ("designer", "meta_title", "nobody")),
    *(("product_type", one) for one in ("Simple", "virtual", "sofa")),
    *(("color", one) for one in ("red", "Blue", "Mauve")),
    ("categories_position", "3"),
    ("is_in_stock", "0"),
    ("allow_backorders", "1"),
    ("product_online", "2"),
    ("visibility", "Not Visible Individually"),
    ("product_websites", "germany"),
    ("attribute_set_code", "Default"),
    ("store_view_code", "fr"),
    ("related_skus", "P-0"),
    ("description", "Soft "),
    ("special_price_from_date", "2026-03-02"),
]
COLUMNS = ["sku", "url_key", *dict(OTHER_CELLS)]
OF_PRODUCT = "(SELECT entity_id FROM catalog_product_entity WHERE sku = ?)"
STATEMENTS = [
    f"DELETE FROM url_rewrite WHERE store_id = 2 AND entity_type = 'product'"
    f" AND entity_id = {OF_PRODUCT}",
    f"DELETE FROM catalog_category_product WHERE product_id = {OF_PRODUCT}",
    "DELETE FROM inventory_source_item WHERE sku = ?",
    "UPDATE inventory_source_item SET quantity = 2 WHERE sku = ?",
    "UPDATE cataloginventory_stock_item SET is_in_stock = 0, stock_status_changed_auto = 1"
    f" WHERE product_id = {OF_PRODUCT}",
    "INSERT INTO cataloginventory_stock_status (product_id, website_id, stock_id, qty,"
    f" stock_status) VALUES ({OF_PRODUCT}, 0, 1, 0, 0)",
]
EDITS = [{"name": "#N/A"}, {"price": -1}, {"status": 2}, {"visibility": 1}, {"url_key": "own"}]


def row_of(number):
    return {
        "sku": f"P-{number}",
        "url_key": f"p-{number}",
        "name": "Name",
        "product_type": "simple",
        "attribute_set_code": "Furniture",
        "product_websites": "base",
        "categories": CHAIRS,
        "price": "10.50",
        "qty": "5",
        "color": "Red",
        "description": "Soft",
        "special_price_from_date": "2026-03-01",
        "additional_attributes": "designer=Aalto",
    }


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(rows)
    return path


def imported(url, path):
    with open_destination(url) as shop:
        return list(Import({path.name: path}, ReadOptions()).load(shop, LoadOptions()))


def set_aside_and_loaded(url, path):
    file = open_input(path, path.name, ReadOptions())
    with open_destination(url) as shop:
        structure, options = shop.read_structure(), LoadOptions()
        set_aside = list(shop.find_unchanged(file.name, *file.by_column(structure), options))
        return set_aside, {one.origin: one for one in shop.load(file.changes(structure), options)}


def disturb(shop, chance, row):
    sku, staff = row["sku"], Staff(shop)
    if (dice := chance.random()) < 0.2:
        shop.run(chance.choice(STATEMENTS), sku)
    elif dice < 0.4:
        store_id, values = chance.choice([0, 0, 1]), chance.choice(EDITS)
        staff.edit_by_sql(sku, store_id, **values)
        # The file may well repeat what the shop has, or say nothing of it.
        row |= {code: chance.choice([str(values[code]), ""]) for code in values if code in row}
    if chance.random() < 0.5:
        row.update([chance.choice(OTHER_CELLS)])
    return row


@pytest.mark.parametrize("seed", [1, 2])
def test_no_row_is_set_aside_that_the_loader_would_write_refuse_or_warn_of(
    any_shop_url, tmp_path, seed
):
    rows, chance = list(map(row_of, range(400))), random.Random(seed)
    imported(any_shop_url, write(tmp_path / "first.csv", rows))
    with closing(PlainShop(any_shop_url)) as shop:
        rows = [disturb(shop, chance, row) for row in rows]

    set_aside, loaded = set_aside_and_loaded(any_shop_url, write(tmp_path / "again.csv", rows))

    assert set_aside == [loaded[one.origin] for one in set_aside]
    assert len(set_aside) > 120
    assert {one.result for one in loaded.values()} == {"unchanged", "updated", "refused"}


def test_a_shop_with_urls_under_categories_gets_those_that_it_lacks(sandbox_url, tmp_path):
    path = write(tmp_path / "products.csv", [row_of(1)])
    imported(sandbox_url, path)
    with closing(PlainShop(sandbox_url)) as shop:
        setting = "catalog/seo/generate_category_product_rewrites"
        shop.insert("core_config_data", scope="default", scope_id=0, path=setting, value="1")

    assert [one.result for one in imported(sandbox_url, path)] == ["updated"]


def test_an_import_gives_each_row_one_outcome_and_writes_the_changed(sandbox_url, tmp_path):
    rows = list(map(row_of, range(5)))
    imported(sandbox_url, write(tmp_path / "first.csv", rows))
    rows[1]["price"] = "12"
    rows.append({"sku": "P-3", "store_view_code": "fr", "name": "Nom"})

    outcomes = imported(sandbox_url, write(tmp_path / "again.csv", rows))

    assert sorted((one.sku, one.result) for one in outcomes) == [
        ("P-0", "unchanged"),
        ("P-1", "updated"),
        ("P-2", "unchanged"),
        ("P-3", "updated"),
        ("P-4", "unchanged"),
    ]
