from concurrent.futures import ThreadPoolExecutor

import pytest

from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.writing import create_categories
from skuway.product.change import Category
from tests.support.image_server import image_bytes
from tests.support.loading import codes, configure, create, product, put, rows
from tests.support.structure_files import verdicts

ROOT = "Default Category"
GARDEN = f"""
    store_view_code,path,name,url_key,display_mode,is_anchor,custom_design_from,filter_price_range
    ,{ROOT}/Garden/Benches,,,Products only,0,15/03/2026,"12,5"
    fr,{ROOT}/Garden,Jardin,jardin,,,,
    ,{ROOT}/Garden,Garden,,,,,
"""


def addresses(shop, store_id, kind="category"):
    """Each address, and where it redirects to, if it does."""
    found = rows(
        shop,
        "SELECT request_path, target_path, redirect_type FROM {url_rewrite}"
        " WHERE store_id = ? AND entity_type = ?",
        store_id,
        kind,
    )
    return {path: target if redirect else None for path, target, redirect in found}


def value(shop, names, code, backend="varchar"):
    """A category's values of an attribute, by store id."""
    statement = (
        f"SELECT store_id, value FROM {{catalog_category_entity_{backend}}}"
        " JOIN {eav_attribute} USING (attribute_id) WHERE entity_id = ? AND attribute_code = ?"
    )
    return dict(rows(shop, statement, read_structure(shop).category((ROOT, *names)).id, code))


def miscounted(shop):
    tree = rows(shop, "SELECT path, level, children_count FROM {catalog_category_entity}")
    return [
        path
        for path, level, count in tree
        if (level, count) != (path.count("/"), sum(one[0].startswith(f"{path}/") for one in tree))
    ]


def test_a_category_gets_its_values_and_an_address_in_each_store_view(any_shop, load_structure):
    outcomes = load_structure(any_shop, GARDEN)

    assert set(verdicts(outcomes).values()) == {"created"}
    benches = ("Garden", "Benches")
    assert value(any_shop, benches, "url_path") == {0: "garden/benches", 1: "jardin/benches"}
    assert value(any_shop, benches, "display_mode") == {0: "PRODUCTS"}
    assert value(any_shop, benches, "is_anchor", "int") == {0: 0}
    assert value(any_shop, benches, "custom_design_from", "datetime") == {0: "2026-03-15 00:00:00"}
    assert value(any_shop, benches, "filter_price_range", "decimal") == {0: 12.5}
    assert {"jardin.html", "jardin/benches.html"} <= addresses(any_shop, 1).keys()
    assert {"garden.html", "garden/benches.html"} <= addresses(any_shop, 3).keys()
    assert miscounted(any_shop) == []


@pytest.mark.parametrize("mode", ["add-update", "replace"])
def test_the_same_file_again_writes_nothing(
    any_shop, any_shop_url, load_structure, checksums, mode
):
    load_structure(any_shop, GARDEN)
    before = checksums(any_shop_url)

    outcomes = load_structure(any_shop, GARDEN, mode=mode)

    assert set(verdicts(outcomes).values()) == {"unchanged"}
    assert checksums(any_shop_url) == before


def test_a_new_url_key_moves_the_branch_and_its_products_and_back(any_shop, load_structure):
    configure(any_shop, "catalog/seo/generate_category_product_rewrites", "1")
    create(any_shop, product("A", name="Stool", categories=put(Category(8))))

    for key in ("offers", "deals"):
        load_structure(any_shop, f"path,url_key\n{ROOT}/Sale,{key}")

    assert addresses(any_shop, 2)["sale/clearance.html"] == "deals/clearance.html"
    assert addresses(any_shop, 2, "product") == {
        "stool.html": None,
        "deals/clearance/stool.html": None,
        "offers/clearance/stool.html": "deals/clearance/stool.html",
        "sale/clearance/stool.html": "deals/clearance/stool.html",
    }

    load_structure(any_shop, f"path,url_key\n{ROOT}/Sale,sale")

    now = addresses(any_shop, 2)
    assert [now[f"{key}.html"] for key in ("sale", "offers", "deals")] == [None, *["sale.html"] * 2]


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_url_key_that_a_product_has_refuses_the_category(sandbox, load_structure, dry_run):
    create(sandbox, product("A", name="Stool"))

    outcomes = load_structure(sandbox, f"path,url_key\n{ROOT}/Stools,stool", dry_run=dry_run)

    assert verdicts(outcomes) == {f"{ROOT}/Stools": "url_key_taken"}
    assert read_structure(sandbox).category((ROOT, "Stools")) is None
    assert miscounted(sandbox) == []


def test_a_key_made_from_a_name_is_never_taken_or_empty(sandbox):
    *_, symbols = create_categories(sandbox, [(ROOT, "Sale!"), (ROOT, "Диваны"), (ROOT, "%%")])

    made = {"sale-2.html", "divany.html", f"category-{symbols}.html"}
    assert made <= addresses(sandbox, 2).keys()


def test_a_name_other_than_the_paths_renames_once(sandbox, load_structure):
    text = f"path,name\n{ROOT}/Sale,Offers\n{ROOT}/Sale/Clearance,"

    first, second = load_structure(sandbox, text), load_structure(sandbox, text)

    assert list(verdicts(first).values()) == ["updated", "unchanged"]
    assert list(verdicts(second).values()) == ["unchanged", "unchanged"]
    assert read_structure(sandbox).category(8).path == (ROOT, "Offers", "Clearance")


def test_a_replacement_clears_what_it_does_not_name_but_keeps_the_address(sandbox, load_structure):
    load_structure(sandbox, f"path,meta_title\n{ROOT}/Furniture,All furniture")
    before = addresses(sandbox, 1)

    load_structure(sandbox, f"path\n{ROOT}/Furniture", mode="replace")

    assert value(sandbox, ("Furniture",), "meta_title") == {}
    assert value(sandbox, ("Furniture",), "name") == {0: "Furniture"}
    assert addresses(sandbox, 1) == before


def test_deleting_takes_the_branch_and_its_addresses_and_leaves_products(any_shop, load_structure):
    configure(any_shop, "catalog/seo/generate_category_product_rewrites", "1")
    create(any_shop, product("A", name="Stool", categories=put(Category(8))))

    outcomes = load_structure(any_shop, f"path\n{ROOT}\n{ROOT}/Sale", mode="delete")

    assert verdicts(outcomes) == {ROOT: "root_in_use", f"{ROOT}/Sale": "deleted"}
    assert codes(outcomes[f"{ROOT}/Sale"]) == ["branch_deleted"]
    assert not [path for path in addresses(any_shop, 2) if path.startswith("sale")]
    assert addresses(any_shop, 2, "product") == {"stool.html": None}
    assert miscounted(any_shop) == []


def test_an_image_is_stored_and_outlives_one_that_cannot_be_had(sandbox, load_structure, tmp_path):
    (tmp_path / "sale.jpg").write_bytes(image_bytes("red"))
    places = {"images": tmp_path, "media": str(tmp_path / "media")}
    load_structure(sandbox, f"path,image_path\n{ROOT}/Sale,/sale.jpg", **places)

    text = f"path,image_path\n{ROOT}/Sale,../gone.jpg"
    outcomes = load_structure(sandbox, text, mode="replace", **places)

    assert codes(outcomes[f"{ROOT}/Sale"]) == ["image_not_found"]
    stored = value(sandbox, ("Sale",), "image")[0]
    assert (tmp_path / stored.lstrip("/")).read_bytes() == image_bytes("red")


def test_a_slash_in_a_name_is_quoted_or_escaped(sandbox, load_structure):
    load_structure(sandbox, f'path\n"{ROOT}/""In/out"""\n{ROOT}/In\\/out/Mats')

    assert read_structure(sandbox).category((ROOT, "In/out", "Mats"))
    assert len(read_structure(sandbox).categories) == 9


def test_writers_at_once_make_one_category_of_a_path(any_shop):
    with ThreadPoolExecutor(3) as pool:
        runs = [pool.submit(create_categories, any_shop, [(ROOT, "New", name)]) for name in "aAa"]

    assert len({run.result()[0] for run in runs}) == 1
    assert miscounted(any_shop) == []


def test_a_dry_run_shows_the_addresses_that_would_move(
    mariadb, mariadb_url, load_structure, checksums
):
    before = checksums(mariadb_url)

    outcomes = load_structure(mariadb, f"path,url_key\n{ROOT}/Sale,offers", dry_run=True)

    moved = [(one.before, one.after) for one in outcomes[f"{ROOT}/Sale"].differences]
    assert ("sale/clearance", "offers/clearance") in moved
    assert checksums(mariadb_url) == before


def test_a_name_that_looks_the_same_is_the_same_category(sandbox, load_structure):
    load_structure(sandbox, f"path\n{ROOT}/Jardin été")
    as_a_mac_types_it = "Jardin\N{NO-BREAK SPACE}e\u0301te\u0301"

    outcomes = load_structure(sandbox, f"path,is_active\n{ROOT}/{as_a_mac_types_it},1.0")

    assert list(verdicts(outcomes).values()) == ["unchanged"]
