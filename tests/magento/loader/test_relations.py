"""Links, variants, bundles, options and the order in which their products come."""

from decimal import Decimal

import pytest

from skuway.product.change import (
    BundleOption,
    BundleSelection,
    CustomOption,
    CustomOptionChoice,
    Download,
    Link,
    TierPrice,
    Variant,
)
from tests.support.loading import (
    change,
    codes,
    create,
    exactly,
    product,
    put,
    results,
    rows,
    run,
    state,
    stored,
    without,
)


def related(*skus):
    return {"related": put(*map(Link, skus))}


def linked(shop, sku):
    return [link.sku for link in state(shop)[sku][0].links["related"].put]


def chair(*children):
    variants = put(*(Variant(child, {"color": "Red"}) for child in children))
    return product("CHAIR", type_id="configurable", variants=variants)


@pytest.mark.parametrize("batch_size", [1, 500])
def test_new_products_may_link_to_each_other(any_shop, batch_size):
    changes = [product("A", links=related("B")), product("B", links=related("A"))]

    outcomes = create(any_shop, *changes, batch_size=batch_size)

    assert [one.result for one in outcomes] == ["created", "created"]
    assert (linked(any_shop, "A"), linked(any_shop, "B")) == (["B"], ["A"])


def test_a_link_to_a_product_that_never_comes_is_a_warning(sandbox):
    outcomes = run(sandbox, product("A", links=related("NOPE", "B", "a")), product("B"))

    assert {one.sku: codes(one) for one in outcomes}["A"] == ["link_to_itself", "unknown_link"]
    assert linked(sandbox, "A") == ["B"]


def test_links_are_added_removed_and_cleared_by_kind(any_shop):
    links = related("B") | {"upsell": put(Link("B"))}
    create(any_shop, product("B"), product("C"), product("A", links=links))

    create(any_shop, change("A", links=related("C")))
    assert linked(any_shop, "A") == ["B", "C"]
    create(any_shop, change("A", links={"related": without(Link("B"))}))
    assert linked(any_shop, "A") == ["C"]
    create(any_shop, change("A", links={"related": exactly()}))
    assert rows(any_shop, "SELECT link_type_id FROM {catalog_product_link}") == [(4,)]


@pytest.mark.parametrize("batch_size", [1, 2, 500])
def test_changes_to_a_sku_keep_their_order_when_the_first_has_to_wait(any_shop, batch_size):
    changes = [chair("RED"), change("CHAIR", name="Second"), product("RED", color="Red")]

    outcomes = create(any_shop, *changes, change("CHAIR", name="Third"), batch_size=batch_size)

    assert [one.result for one in outcomes if one.sku == "CHAIR"] == ["created", *["updated"] * 2]
    assert stored(any_shop, "CHAIR", "name") == {"admin": "Third"}


def test_a_parent_whose_child_is_refused_is_refused_whole(sandbox):
    found = results(sandbox, chair("RED", "BAD"), product("RED"), product("BAD", name="Sale"))

    assert found == {"CHAIR": "unknown_child", "RED": "created", "BAD": "url_key_taken"}
    assert state(sandbox).keys() == {"RED"}


def test_a_product_cannot_become_its_own_variant(sandbox):
    [itself] = create(sandbox, product("CHAIR", color="Red"))

    for reference in ("CHAIR", itself.product_id):
        assert results(sandbox, chair(reference)) == {"CHAIR": "bad_child"}


def test_a_variant_can_be_named_by_its_id(sandbox):
    [child] = create(sandbox, product("RED", color="Red"))

    create(sandbox, chair(child.product_id))

    assert rows(sandbox, "SELECT child_id FROM {catalog_product_relation}") == [(child.product_id,)]


@pytest.mark.parametrize(
    ("color", "code"),
    [
        ("Red", "variants_alike"),
        (None, "variant_without_option"),
        ("Blue", "variant_option_differs"),
    ],
)
def test_a_variant_that_is_not_as_its_parent_says_is_a_warning(sandbox, color, code):
    create(sandbox, product("A", color="Red"), product("B", color=color))

    [outcome] = run(sandbox, chair("A", "B"))

    assert (outcome.result, codes(outcome)) == ("created", [code])


def test_types_limit_what_a_product_can_have_and_become(sandbox):
    create(sandbox, product("RED", color="Red"), chair("RED"))

    found = results(
        sandbox,
        change("CHAIR", type_id="simple"),
        change("RED", variants=put(Variant("CHAIR"))),
        product("SET", type_id="grouped", links={"associated": put(Link("CHAIR"))}),
    )

    assert found == {"CHAIR": "type_change", "RED": "wrong_type", "SET": "bad_child"}


def test_a_bundle_option_keeps_its_id_as_its_selections_change(any_shop):
    def top(*skus):
        return BundleOption("Top", selections=list(map(BundleSelection, skus)))

    def children():
        statement = "SELECT sku FROM {catalog_product_relation} JOIN {catalog_product_entity}"
        return sorted(sku for (sku,) in rows(any_shop, f"{statement} ON entity_id = child_id"))

    create(any_shop, *map(product, "ABC"), product("KIT", type_id="bundle", bundle=put(top("A"))))
    ids = rows(any_shop, "SELECT option_id FROM {catalog_product_bundle_option}")

    create(any_shop, change("KIT", bundle=put(top("B"))))
    assert children() == ["A", "B"]
    create(any_shop, change("KIT", bundle=exactly(top("C"))))
    assert children() == ["C"]
    assert rows(any_shop, "SELECT option_id FROM {catalog_product_bundle_option}") == ids


def test_a_custom_options_choices_keep_their_ids_and_follow_the_list(any_shop):
    def wrap(*titles):
        choices = [CustomOptionChoice(title, Decimal(len(title))) for title in titles]
        return exactly(CustomOption("Wrap", "radio", choices=choices))

    def choices():
        return rows(
            any_shop,
            "SELECT title, option_type_id FROM {catalog_product_option_type_value}"
            " JOIN {catalog_product_option_type_title} USING (option_type_id) ORDER BY sort_order",
        )

    create(any_shop, product("A", custom_options=wrap("Gold", "Plain")))
    gold, _ = choices()

    create(any_shop, change("A", custom_options=wrap("Silver", "Gold")))
    assert [choices()[0][0], *choices()[1:]] == ["Silver", gold]

    flags = "SELECT has_options, required_options FROM {catalog_product_entity}"
    assert rows(any_shop, flags) == [(1, 1)]
    create(any_shop, change("A", custom_options=exactly()))
    assert (choices(), rows(any_shop, flags)) == ([], [(0, 0)])


def test_a_download_keeps_what_a_change_does_not_name(any_shop):
    link = Download("PDF", "https://example.com/1.pdf", price=Decimal(3), downloads=5)
    create(any_shop, product("A", type_id="downloadable", download_links=put(link)))

    create(any_shop, change("A", download_links=put(Download("pdf", "https://example.com/2.pdf"))))

    assert rows(
        any_shop,
        "SELECT link_url, price, number_of_downloads FROM {downloadable_link}"
        " JOIN {downloadable_link_price} USING (link_id)",
    ) == [("https://example.com/2.pdf", 3, 5)]
    assert stored(any_shop, "A", "links_exist") == {"admin": 1}


def test_tier_prices_are_known_by_website_group_and_quantity(any_shop):
    five, ten = TierPrice(Decimal(5), Decimal(9)), TierPrice(Decimal(10), Decimal(8))
    create(any_shop, product("A", tier_prices=put(five, ten)))

    cheaper = TierPrice(Decimal("5.00"), Decimal(7))
    create(any_shop, change("A", tier_prices=put(cheaper)), change("A", tier_prices=without(ten)))

    assert rows(any_shop, "SELECT qty, value FROM {catalog_product_entity_tier_price}") == [(5, 7)]


def test_a_child_becomes_a_parent_only_once_it_has_left_its_own(sandbox):
    members = {"associated": put(Link("A"), Link("B"))}
    create(sandbox, product("A"), product("B"), product("SET", type_id="grouped", links=members))
    retyped = change("A", type_id="bundle")

    assert results(sandbox, retyped) == {"A": "type_change"}
    leaving = change("SET", links={"associated": without(Link("A"))})
    assert results(sandbox, retyped, leaving) == {"A": "updated", "SET": "updated"}


def test_a_link_waits_for_a_target_that_itself_waits_for_its_child(sandbox):
    linking = product("A", links={"related": put(Link("SET"))})
    parent = product("SET", type_id="grouped", links={"associated": put(Link("B"))})

    create(sandbox, linking, parent, product("B"), batch_size=1)

    assert len(rows(sandbox, "SELECT 1 FROM {catalog_product_link} WHERE link_type_id = 1")) == 1
