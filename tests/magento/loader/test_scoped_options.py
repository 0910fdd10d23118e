"""Store views' titles and websites' prices of options, bundles, downloads and axes."""

import json

import pytest

from tests.support import loading
from tests.support.importing import csv_text, new, read_rows, view

OPTIONS = (
    "name=Engraving,type=field,required=0,price=5"
    "|name=Wrap,type=radio,required=0,price=2,option_title=Gold"
    "|name=Wrap,type=radio,required=0,price=1,option_title=Plain"
)
IN_FRENCH = (
    "name=Gravure,type=field,required=1,price=6,sku=FR"
    "|name=Papier,type=radio,price=2,option_title=Or"
    "|name=Papier,type=radio,price=10,price_type=percent,option_title=Plain"
)
SEAT = "name=Seat,name_fr=Siège,sku=RED,price=3,price_type=fixed,price_website_germany=4"
LINK = "title=Manual,title_de=Anleitung,url=https://example.com/a.pdf,price=1,price_website_base=2"


def scoped(importer, table, columns):
    return sorted(importer.rows(f"SELECT {columns} FROM {{{table}}}"))


def defaults(product):
    """Take out all that belongs to a store view or a website."""
    for option in product.custom_options.put:
        for one in (option, *option.choices):
            one.titles, one.prices = {}, {}
    return product


def fill(importer):
    importer.take(
        new("A", custom_options=OPTIONS),
        view("fr", custom_options=IN_FRENCH),
        new("RED", color="Red"),
        new("KIT", product_type="bundle", bundle_price_type="fixed", bundle_values=SEAT),
        new(
            "BOOK",
            product_type="downloadable",
            downloadable_links=LINK,
            downloadable_samples="title=Page,url=https://example.com/b.pdf",
        ),
        view("fr", "BOOK", downloadable_samples="title=Extrait"),
        new(
            "CHAIR",
            product_type="configurable",
            price="",
            configurable_variations="sku=RED,color=Red",
        ),
        view("de", "CHAIR", configurable_variation_labels="color=Farbton"),
    )


def test_each_title_and_price_is_written_where_magento_keeps_it(any_importer):
    fill(any_importer)

    def rows(table, columns):
        return [row for row in scoped(any_importer, table, columns) if row[0]]

    assert rows("catalog_product_option_title", "store_id, title") == [
        (1, "Gravure"),
        (1, "Papier"),
    ]
    assert rows("catalog_product_option_type_title", "store_id, title") == [(1, "Or")]
    assert rows("catalog_product_option_price", "store_id, price") == [(1, 6), (2, 6)]
    assert rows("catalog_product_option_type_price", "store_id, price, price_type") == [
        (1, 10, "percent"),
        (2, 10, "percent"),
    ]
    assert rows("catalog_product_bundle_option_value", "store_id, title") == [(1, "Siège")]
    assert rows("catalog_product_bundle_selection_price", "website_id, selection_price_value") == [
        (2, 4)
    ]
    assert rows("downloadable_link_title", "store_id, title") == [(3, "Anleitung")]
    assert rows("downloadable_link_price", "website_id, price") == [(1, 2)]
    assert rows("downloadable_sample_title", "store_id, title") == [(1, "Extrait")]
    assert rows("catalog_product_super_attribute_label", "store_id, value") == [(3, "Farbton")]

    any_importer.take(view("de", "KIT", bundle_values="name=Sitz,sku=RED,price=7,default_qty=9"))
    (option,) = any_importer.products()["KIT"].bundle.put
    assert (option.title, option.titles) == ("Seat", {"fr": "Siège", "de": "Sitz"})
    (selection,) = option.selections
    assert (selection.price, selection.quantity, selection.prices["germany"].amount) == (3, 1, 7)


@pytest.mark.parametrize("cells", [{}, {"product_type": "simple"}])
def test_a_store_views_row_alone_translates_and_changes_no_default(importer, cells):
    importer.take(new(custom_options=OPTIONS))
    before = importer.products()["A"]

    assert importer.take(view("fr", custom_options=IN_FRENCH, **cells)) == {"A": "updated"}
    assert importer.take(view("fr", custom_options=IN_FRENCH, **cells)) == {"A": "unchanged"}
    importer.take(view("fr", custom_options="name=Papier,price=9,option_title=Or"))

    after = importer.products()["A"]
    assert after.custom_options.put[1].choices[0].prices["base"].amount == 9
    assert defaults(after) == before


def test_a_store_views_row_that_matches_no_option_is_refused(importer):
    importer.take(new(custom_options=OPTIONS))

    assert (
        importer.refusal(view("fr", custom_options="name=Gravure,type=field"))
        == "nothing_to_translate"
    )


def test_a_product_that_is_made_in_one_store_view_takes_its_titles_as_defaults(importer):
    importer.take(new(store_view_code="fr", custom_options=IN_FRENCH))

    options = importer.products()["A"].custom_options.put
    assert [(one.title, one.titles, one.prices) for one in options] == [
        ("Gravure", {}, {}),
        ("Papier", {}, {}),
    ]


def test_the_default_row_keeps_translations_and_the_marker_clears_only_its_view(importer):
    importer.take(new(custom_options=OPTIONS))
    plain = importer.products()["A"]
    importer.take(view("fr", custom_options=IN_FRENCH))

    assert importer.take(new(custom_options=OPTIONS)) == {"A": "unchanged"}
    importer.take(new(custom_options=OPTIONS), view("fr", custom_options="__EMPTY__VALUE__"))
    assert importer.products()["A"] == plain


def test_with_one_price_for_all_websites_another_in_a_store_view_is_refused(importer):
    loading.configure(importer.shop, "catalog/price/scope", "0")
    importer.take(new(custom_options="name=Text,type=field,price=5"))

    importer.take(view("fr", custom_options="name=Texte,type=field,price=5"))
    assert importer.refusal(view("fr", custom_options="name=Texte,price=6")) == "website_price"


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl"])
def test_an_export_changes_nothing_and_makes_the_same_products_again(importer, kind):
    fill(importer)
    before, export = importer.products(), importer.export(kind)

    assert set(importer.take(export).values()) == {"unchanged"}
    assert set(importer.take(export, mode="replace").values()) == {"unchanged"}
    importer.take(export, mode="delete")
    importer.take(export)
    assert importer.products() == before


def test_the_exports_own_cells_say_it_all(importer):
    fill(importer)
    rows = read_rows(importer.export())
    for row in rows:
        del row["skuway_export"]

    assert not any('"put"' in row["skuway_details"] for row in rows)
    assert [row["url_key"] for row in rows if row["sku"] == "A"] == ["name-a"] * 3
    assert set(importer.take(importer.file(csv_text(*rows))).values()) == {"unchanged"}


def test_rest_under_a_store_views_route_translates_an_option_that_it_names_by_id(importer):
    importer.take(new(custom_options="name=Text,type=field,price=5"))
    [(id_,)] = importer.rows("SELECT option_id FROM {catalog_product_option}")

    def send(store, title, price):
        option = {"option_id": id_, "title": title, "type": "field", "price": price}
        path = importer.file(json.dumps([{"product": {"sku": "A", "options": [option]}}]), ".json")
        importer.take(path, store=store)
        (held,) = importer.products()["A"].custom_options.put
        return held.title, held.price, held.titles, held.prices["germany"].amount

    assert send("de", "Gravur", 7) == ("Text", 5, {"de": "Gravur"}, 7)
    assert send(None, "Engraving", 6) == ("Engraving", 6, {"de": "Gravur"}, 7)


def test_an_earlier_state_takes_away_the_titles_that_came_since(importer):
    importer.take(new(custom_options=OPTIONS))
    before = importer.products()["A"]
    importer.take(view("fr", custom_options=IN_FRENCH))

    loading.create(importer.shop, before)

    assert importer.products()["A"] == before


def test_a_dry_run_shows_a_translation(importer):
    importer.take(new(custom_options="name=Text,type=field"))

    outcomes = importer.load(view("fr", custom_options="name=Texte,price=2"), dry_run=True)

    (difference,) = outcomes["A"].differences
    assert difference.after == ["Text [fr: Texte, base: 2] (field, required)"]
    assert importer.products()["A"].custom_options.put[0].titles == {}
