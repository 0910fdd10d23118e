from concurrent.futures import ThreadPoolExecutor

import pytest

from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.writing import create_options
from skuway.product.problem import Refused
from tests.support.loading import codes, create, one_of_each_type, product, rows, stored
from tests.support.structure_files import verdicts

SETS = """
    attribute_set_name,based_on,attribute_group_name,attribute_group_sort_order
    Garden sofa,Sofa,,
    Sofa,Furniture,Upholstery,70
    ,,Frame,
"""
FABRIC = """
    store_view_code,attribute_code,attribute_set_name,attribute_group_name,frontend_input,frontend_label,attribute_option_values,attribute_option_swatch,default_value,additional_data,is_filterable
    fr,fabric,,,,Tissu,"Lin,Laine",,,,
    ,fabric,"Sofa,Garden sofa",Upholstery,select,Fabric,"Linen,""Wool, felted\""","type=1,value=#eee|type=1,value=#333",Linen,swatch_input_type=visual,1
"""  # noqa: E501


def labels(shop, code):
    return [option.label for option in read_structure(shop).attributes[code].options]


def test_sets_and_attributes_load_in_the_order_they_depend_on(any_shop, load_structure):
    outcomes = load_structure(any_shop, FABRIC, SETS)

    assert verdicts(outcomes) == dict.fromkeys(("Sofa", "Garden sofa", "fabric"), "created")
    structure = read_structure(any_shop)
    fabric, garden = structure.attributes["fabric"], structure.attribute_set("Garden sofa")
    assert garden.codes == structure.attribute_set("Furniture").codes | {"fabric"}
    assert {group.name: group.attributes for group in garden.groups}["Upholstery"] == ["fabric"]
    assert labels(any_shop, "fabric") == ["Linen", "Wool, felted"]
    assert fabric.default == str(fabric.option("Linen").value)

    wool = fabric.option("Wool, felted").value
    in_french = (
        "SELECT value FROM {eav_attribute_option_value} WHERE option_id = ? AND store_id = 1"
    )
    swatch = "SELECT type, value FROM {eav_attribute_option_swatch} WHERE option_id = ?"
    assert rows(any_shop, in_french, wool) == [("Laine",)]
    assert rows(any_shop, swatch, wool) == [(1, "#333")]
    assert rows(any_shop, "SELECT store_id, value FROM {eav_attribute_label}") == [(1, "Tissu")]


@pytest.mark.parametrize("mode", ["add-update", "replace"])
def test_the_same_files_again_write_nothing(
    any_shop, any_shop_url, load_structure, checksums, mode
):
    load_structure(any_shop, SETS, FABRIC)
    before = checksums(any_shop_url)

    outcomes = load_structure(any_shop, SETS, FABRIC, mode=mode)

    assert set(verdicts(outcomes).values()) == {"unchanged"}
    assert checksums(any_shop_url) == before


def test_a_dry_run_sees_its_own_earlier_changes_and_writes_nothing(
    any_shop, any_shop_url, load_structure, checksums
):
    before = checksums(any_shop_url)
    relabel = "attribute_code,frontend_label\ncolor,Colour"

    outcomes = load_structure(any_shop, SETS, FABRIC, relabel, dry_run=True)

    assert verdicts(outcomes)["fabric"] == "created"
    [difference] = outcomes["color"].differences
    assert (difference.before, difference.after) == ("Color", "Colour")
    assert checksums(any_shop_url) == before


def test_an_update_keeps_the_settings_and_options_that_it_does_not_name(sandbox, load_structure):
    before = read_structure(sandbox).attributes["color"]

    load_structure(sandbox, 'attribute_code,attribute_option_values\ncolor,"Teal,Red"')

    after = read_structure(sandbox).attributes["color"]
    assert after.options[:-1] == before.options
    assert after.options[-1].label == "Teal"
    assert (after.label, after.applies_to) == (before.label, before.applies_to)


def test_a_replacement_removes_unlisted_options_but_not_one_in_use(any_shop, load_structure):
    create(any_shop, product("A", material=["Oak", "Steel"]))
    held = stored(any_shop, "A", "material")

    text = "attribute_code,attribute_option_values\nmaterial,Oak"
    outcomes = load_structure(any_shop, text, mode="replace")

    assert labels(any_shop, "material") == ["Oak", "Steel"]
    assert codes(outcomes["material"]) == ["option_in_use"]
    assert stored(any_shop, "A", "material") == held


def test_what_the_shop_depends_on_is_not_deleted(sandbox, load_structure, tmp_path):
    create(sandbox, *one_of_each_type(), media=str(tmp_path))
    attributes = "attribute_code\ncolor\nprice\ndesigner\nnever_there"

    outcomes = load_structure(
        sandbox, attributes, "attribute_set_name\nFurniture\nDefault", mode="delete"
    )

    assert verdicts(outcomes) == {
        "color": "attribute_in_use",
        "price": "system_attribute",
        "designer": "deleted",
        "never_there": "unchanged",
        "Furniture": "set_in_use",
        "Default": "default_set",
    }
    assert "designer" not in read_structure(sandbox).attributes


def test_a_type_changes_only_while_no_product_has_a_value(sandbox, load_structure):
    create(sandbox, product("A", designer="Anna"))

    text = "attribute_code,frontend_input\ndesigner,select\ntagline,textarea"
    outcomes = load_structure(sandbox, text)

    assert verdicts(outcomes) == {"designer": "type_in_use", "tagline": "updated"}
    assert read_structure(sandbox).attributes["tagline"].backend == "text"


@pytest.mark.parametrize(
    ("column", "cell", "code"),
    [
        ("frontend_input", "slider", "unknown_input"),
        ("attribute_set_name", "Boats", "unknown_attribute_set"),
        ("store_view_code", "it", "unknown_store"),
        ("is_searchable", "perhaps", "not_yes_or_no"),
        ("is_global", "7", "unknown_scope"),
        ("attribute_option_values", "Red", "no_options"),
        ("attribute_option_swatch", "type=1", "uneven_lists"),
        ("note", "x" * 256, "too_long"),
        ("entity_type_code", "customer", "unknown_entity_type"),
    ],
)
def test_a_bad_attribute_is_refused_whole_and_alone(sandbox, load_structure, column, cell, code):
    text = f"attribute_code,frontend_label,{column}\nbad,Bad,{cell}\ngood,Good,"

    outcomes = load_structure(sandbox, text)

    assert verdicts(outcomes) == {"bad": code, "good": "created"}
    assert "row 2" in str(outcomes["bad"].problems[0])
    assert "bad" not in read_structure(sandbox).attributes


def test_a_code_that_magento_would_not_take_is_refused(sandbox, load_structure):
    outcomes = load_structure(sandbox, "attribute_code\n2nd colour\nposition")

    assert verdicts(outcomes) == {"2nd colour": "bad_code", "position": "reserved_code"}


def test_a_column_that_means_nothing_is_named(sandbox, load_structure):
    outcomes = load_structure(sandbox, "attribute_code,facet_max_size\nfabric,10")

    [warning] = outcomes["fabric"].problems
    assert (warning.field, warning.warning) == ("facet_max_size", True)


def test_making_an_attribute_sortable_marks_even_a_scheduled_index(any_shop, load_structure):
    load_structure(any_shop, "attribute_code,used_for_sort_by\ntagline,1")

    invalid = rows(any_shop, "SELECT indexer_id FROM {indexer_state} WHERE status = 'invalid'")
    assert ("catalogsearch_fulltext",) in invalid


def test_writers_at_once_make_one_option_of_a_label(any_shop):
    color = read_structure(any_shop).attributes["color"]

    with ThreadPoolExecutor(3) as pool:
        runs = [
            pool.submit(create_options, any_shop, color, ["Teal", "red", "TEAL"]) for _ in "abc"
        ]

    teal = read_structure(any_shop).attributes["color"].option("Teal").value
    assert [run.result() for run in runs] == [[teal, 4, teal]] * 3
    assert labels(any_shop, "color") == ["Red", "Blue", "Green", "Black", "Teal"]


def test_no_option_is_added_to_a_list_that_magento_keeps(sandbox):
    with pytest.raises(Refused, match="cannot be added"):
        create_options(sandbox, read_structure(sandbox).attributes["status"], ["Archived"])
