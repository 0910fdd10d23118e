"""In add-update, a list adds at any depth, and what a record leaves out stays."""

import json

from skuway.product.change import ProductChange
from skuway.product.folding import fold
from tests.support import loading
from tests.support.importing import csv_text, new

WRAP = "name=Wrap,type=drop_down,required=0"
WRAPS = (
    f"{WRAP},price=2,sku=G,option_title=Gold|{WRAP},price=1,price_type=percent,option_title=Plain"
)
CHOICE_IDS = "SELECT option_type_id FROM {catalog_product_option_type_value} ORDER BY 1"


def choices(product):
    return [
        (choice.title, choice.price, choice.price_is_percent, choice.sku)
        for option in product.custom_options.put
        for choice in option.choices
    ]


def test_one_choice_leaves_the_others_and_what_it_does_not_say(any_importer):
    any_importer.take(new(custom_options=WRAPS))
    ids = any_importer.rows(CHOICE_IDS)
    row = {
        "sku": "A",
        "custom_options": "name=wrap,price=3,option_title=Gold|name=wrap,option_title=Red",
    }

    assert any_importer.take(row) == {"A": "updated"}
    assert any_importer.take(row) == {"A": "unchanged"}

    product = any_importer.products()["A"]
    assert choices(product) == [
        ("Gold", 3, False, "G"),
        ("Plain", 1, True, None),
        ("Red", 0, False, None),
    ]
    assert [(one.type, one.required) for one in product.custom_options.put] == [
        ("drop_down", False)
    ]
    assert any_importer.rows(CHOICE_IDS)[:2] == ids


def test_the_clearing_marker_clears_one_field_of_a_choice(importer):
    importer.take(new(custom_options=WRAPS))
    importer.take(
        {"sku": "A", "custom_options": "name=Wrap,sku=__EMPTY__VALUE__,option_title=Gold"}
    )

    assert choices(importer.products()["A"])[0] == ("Gold", 2, False, None)


def test_a_new_option_needs_its_type_and_a_choice(importer):
    importer.take(new())

    assert importer.refusal({"sku": "A", "custom_options": "name=Wrap"}) == "missing_value"
    assert importer.refusal({"sku": "A", "custom_options": WRAP}) == "option_without_choices"


def test_of_two_options_with_one_title_the_one_of_that_type_is_meant(importer):
    importer.take(new(custom_options=f"name=Wrap,type=field|{WRAPS}"))
    importer.take({"sku": "A", "custom_options": f"{WRAP},price=5,option_title=Gold"})

    product = importer.products()["A"]
    assert [one.type for one in product.custom_options.put] == ["field", "drop_down"]
    assert choices(product)[0] == ("Gold", 5, False, "G")


def test_replace_mode_rest_and_a_whole_product_replace_the_choices(importer):
    gold = [("Gold", 0, False, None)]
    importer.take(new(custom_options=WRAPS))
    importer.take(new(custom_options=f"{WRAP},option_title=Gold"), mode="replace")
    whole = importer.products()["A"]
    assert choices(whole) == gold

    importer.take(new(custom_options=WRAPS))
    option = {"title": "Wrap", "type": "drop_down", "values": [{"title": "Gold"}]}
    importer.take(
        importer.file(json.dumps([{"product": {"sku": "A", "options": [option]}}]), ".json")
    )
    assert choices(importer.products()["A"]) == gold

    importer.take(new(custom_options=WRAPS))
    loading.create(
        importer.shop, loading.change("A", custom_options=loading.put(*whole.custom_options.put))
    )
    assert importer.products()["A"] == whole


def test_one_selection_leaves_the_others_and_what_it_does_not_say(any_importer):
    seat = "name=Seat,type=radio,required=0"
    values = f"{seat},sku=A,default=1,default_qty=2,price_type=fixed,can_change_qty=0|{seat},sku=B"
    any_importer.take(
        new("A"), new("B"), new("KIT", product_type="bundle", price="", bundle_values=values)
    )
    before = any_importer.products()["KIT"]

    any_importer.take({"sku": "KIT", "bundle_values": "name=Seat,sku=A,price=4"})

    before.bundle.put[0].selections[0].price = 4
    assert any_importer.products()["KIT"] == before


def test_a_download_can_be_repriced_without_its_url(importer):
    links = "title=PDF,url=https://example.com/a.pdf,price=1,downloads=3"
    importer.take(new(product_type="downloadable", downloadable_links=links))
    importer.take({"sku": "A", "downloadable_links": "title=PDF,price=2"})

    (link,) = importer.products()["A"].download_links.put
    assert (link.url, link.price, link.downloads) == ("https://example.com/a.pdf", 2, 3)
    assert (
        importer.refusal({"sku": "A", "downloadable_links": "title=EPUB"})
        == "download_without_content"
    )


def test_folded_changes_have_the_effect_of_one_after_the_other(importer, read_changes):
    cells = (WRAPS, "name=Wrap,price=3,option_title=Gold", "name=Wrap,required=1,option_title=Red")
    importer.take(new("A"), new("B"))
    folded = ProductChange("B")
    for cell in cells:
        importer.take({"sku": "A", "custom_options": cell})
        (change,) = read_changes(csv_text({"sku": "B", "custom_options": cell}))
        folded = fold(folded, change)
    loading.create(importer.shop, folded)

    products = importer.products()
    assert products["B"].custom_options == products["A"].custom_options
    assert len(choices(products["B"])) == 3
