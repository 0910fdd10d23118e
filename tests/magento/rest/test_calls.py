"""Which calls reach the shop, and what happens when they fail."""

import time
from decimal import Decimal
from itertools import count

import pytest

from skuway.magento.destination import LoadOptions, ShopUnavailable
from skuway.magento.rest import api
from skuway.product.change import (
    Axis,
    Category,
    Download,
    Image,
    Link,
    SourceItem,
    TierPrice,
    Variant,
)
from skuway.product.structure_change import AttributeChange, CategoryChange, OptionChange, Swatch
from tests.magento.rest.conftest import Shop
from tests.support.image_server import image_bytes
from tests.support.loading import change, codes, one_of_each_type, product, put

IN_STOCK = {"qty": 5, "is_in_stock": 1}


@pytest.fixture(autouse=True)
def without_pauses(monkeypatch):
    monkeypatch.setattr(api, "FIRST_PAUSE_SECONDS", 0)


@pytest.fixture
def shop(rest_shop, rest_magento):
    rest_magento.shop.sources.append("lyon")
    return rest_shop


def routes(magento):
    """Take the writes so far, as their methods and paths."""
    found = [f"{method} {path}" for method, path, _ in magento.writes]
    magento.writes.clear()
    return found


def is_write(method, path):
    return method != "GET" and not path.endswith("-information")


def at_write(number, fault):
    """Fail the write with this number."""
    writes = count(1)
    return lambda method, path, _: (
        fault if is_write(method, path) and next(writes) == number else None
    )


def in_several_calls():
    return product(
        "A",
        values={"fr": {"name": "Chaise"}, "de": {"price": Decimal(12)}},
        images=put(Image("a.jpg", image_bytes("red"), roles=["image"])),
        sources=put(SourceItem("default", Decimal(2)), SourceItem("lyon", Decimal(3))),
    )


def test_a_plain_new_product_takes_one_call_and_an_unchanged_one_none(shop, rest_magento):
    shop.write(product("A", stock=IN_STOCK, tier_prices=put(TierPrice(Decimal(2), Decimal(9)))))
    assert routes(rest_magento) == ["POST all/products"]

    shop.write(*one_of_each_type())
    routes(rest_magento)
    shop.load(*one_of_each_type())
    assert routes(rest_magento) == []


def test_prices_and_stock_go_by_lists_within_the_shops_limits(shop, rest_magento):
    rest_magento.shop.list_limit, rest_magento.shop.page_limit = 20, 30
    skus = [f"SKU-{number}" for number in range(45)]
    shop.write(*(product(sku, stock=IN_STOCK) for sku in skus))
    routes(rest_magento)

    tiers = put(TierPrice(Decimal(2), Decimal(1)), TierPrice(Decimal(3), Decimal(1)))
    prices = {"price": 4, "special_price": 3, "cost": 2, "tier_prices": tiers}
    shop.write(*(change(sku, **prices, stock={"qty": 7}) for sku in skus))

    assert set(routes(rest_magento)) == {
        *(f"POST all/products/{kind}" for kind in ("base-prices", "special-price", "cost")),
        "PUT all/products/tier-prices",
        "POST all/products/tier-prices-delete",
        "POST all/inventory/source-items",
    }
    assert set(
        shop.results(*(change(sku, **prices, stock={"qty": 7}) for sku in skus)).values()
    ) == {"unchanged"}


def test_no_more_calls_are_open_than_the_settings_allow(
    make_installation, rest_settings, rest_magento
):
    rest_magento.fault = lambda *_: time.sleep(0.02)

    Shop(make_installation(f"{rest_settings}shop.connections = 2")).write(*map(product, "ABCDEF"))

    assert rest_magento.most_open_calls == 2


def test_a_product_of_several_calls_is_enabled_by_the_last(shop, rest_magento):
    statuses, status = [], ("status", 0)
    rest_magento.on_write = lambda: statuses.append(rest_magento.shop.products["a"].values[status])

    shop.write(in_several_calls())
    assert statuses == [2] * 5 + [1]

    shop.write(change("A", status=2))
    statuses.clear()
    shop.write(change("A", status=1, name="Back", values={"fr": {"name": "De retour"}}))
    assert statuses == [2, 2, 1]


@pytest.mark.parametrize("number", [1, 2, 3, 5, 6])
@pytest.mark.parametrize("fault", ["lose", 502, 401])
def test_a_product_cut_off_at_any_call_ends_whole_and_single(shop, rest_magento, fault, number):
    rest_magento.fault = at_write(number, fault)

    if fault == 401:
        with pytest.raises(ShopUnavailable):
            shop.load(in_several_calls())
        assert shop.read("A") is None
    assert shop.results(in_several_calls()) == {"A": "created"}

    found = shop.read("A")
    assert (found.values["admin"]["status"], found.values["admin"]["url_key"]) == (1, "name-a")
    assert (found.values["fr"], found.values["de"]) == ({"name": "Chaise"}, {"price": 12})
    assert [one.quantity for one in found.sources.put] == [2, 3]
    assert len(rest_magento.shop.products) == len(rest_magento.shop.files) == 1


def test_a_lost_answer_doubles_no_image_and_brings_back_nothing_that_was_sold(shop, rest_magento):
    shop.write(product("A", stock=IN_STOCK))
    rest_magento.fault = at_write(1, "lose")
    shop.write(change("A", images=put(Image("a.jpg", image_bytes("red")))))
    assert len(shop.read("A").images.put) == 1

    def sell_one():
        rest_magento.shop.source_items["a", "default"]["quantity"] -= 1
        rest_magento.shop.products["a"].stock["qty"] -= 1

    rest_magento.fault, rest_magento.on_write = at_write(1, "lose"), sell_one
    [outcome] = shop.load(change("A", stock={"qty": 9}))
    assert (outcome.result, shop.read("A").stock["qty"]) == ("updated", 8)


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_shop_is_asked_again(shop, rest_magento, status):
    calls = count()
    rest_magento.fault = lambda *_: status if next(calls) % 5 == 0 else None

    shop.write(product("A"), product("B"))

    assert len(rest_magento.shop.products) == 2


def test_a_shop_that_stays_busy_stops_the_load_and_what_was_written_is_told(shop, rest_magento):
    rest_magento.fault = lambda _, __, body: 503 if "PARENT" in str(body.get("product")) else None
    parent = product("PARENT", type_id="grouped", links={"associated": put(Link("A"))})
    told = []

    with shop.open() as destination, pytest.raises(ShopUnavailable, match="503"):
        told.extend(one.sku for one in destination.load([product("A"), parent], LoadOptions()))

    assert told == ["A"]


def test_what_magento_refuses_leaves_nothing_and_holds_back_no_other(shop, rest_magento):
    rest_magento.fault = lambda _, __, body: 400 if "Chaise" in str(body) else None
    elsewhere = put(Download("PDF", "https://elsewhere.example/a.pdf"))

    outcomes = shop.load(
        in_several_calls(),
        product("PDF", type_id="downloadable", download_links=elsewhere),
        product("SET", type_id="grouped", links={"associated": put(Link("A"))}),
        product("B", links={"related": put(Link("A"))}),
    )

    halfway, linking, download, parent = sorted(outcomes, key=lambda one: one.sku)
    assert (codes(halfway), codes(download)) == (["refused_by_magento"],) * 2
    assert "downloadable_domains" in download.problems[0].cause
    assert {one.sku: codes(one) for one in (parent, linking)} == {
        "SET": ["unknown_child"],
        "B": ["unknown_link"],
    }
    assert list(rest_magento.shop.products) == ["b"]


def test_an_update_that_magento_refuses_halfway_says_that_a_part_stays(shop, rest_magento):
    shop.write(product("A"))
    rest_magento.fault = at_write(2, 400)

    [outcome] = shop.load(change("A", name="New", values={"fr": {"name": "Neuf"}}))

    assert (outcome.result, codes(outcome)) == ("refused", ["refused_by_magento", "partly_written"])


def test_a_job_that_has_lost_its_lease_writes_nothing(shop, rest_magento):
    def refuse():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        shop.load(product("A"), before_commit=refuse)
    assert routes(rest_magento) == []


def test_with_several_sources_a_restock_is_a_save_so_that_the_parent_follows(shop):
    parent = product("P", type_id="configurable", variants=put(Variant("A", {"color": "Red"})))
    shop.write(parent, product("A", color="Red", stock={"qty": 0}))

    shop.write(change("A", stock={"qty": 3}))

    assert shop.read("P").stock["is_in_stock"] == 1


@pytest.mark.parametrize("cost", [None, Decimal(0), Decimal("3.5")])
def test_a_restock_moves_the_cost_for_the_search_indexer_and_puts_it_back(
    rest_shop, rest_magento, cost
):
    rest_shop.write(product("A", stock={"qty": 0}, cost=cost))
    seen = []

    def look():
        held = rest_magento.shop.products["a"]
        seen.append((held.stock["qty"], held.values.get(("cost", 0))))

    rest_magento.on_write = look
    rest_shop.write(change("A", stock={"qty": 3}))

    moved = (cost or 0) + Decimal("0.000001")
    assert seen[:2] == [(0, moved), (0, cost)]
    assert seen[-2:] == [(3, moved), (3, cost)]


def test_a_restock_that_the_indexers_cannot_be_told_of_has_a_warning(rest_shop, rest_magento):
    rest_shop.write(product("A", stock={"qty": 0}))
    rest_magento.fault = lambda _, path, __: 400 if path == "products/cost" else None

    [outcome] = rest_shop.load(change("A", stock={"qty": 3}))

    assert (outcome.result, codes(outcome)) == ("updated", ["not_indexed"])


def test_joining_a_website_is_told_to_the_catalog_rules_through_the_cost(rest_shop, rest_magento):
    rest_shop.write(product("A", websites=put("base")))
    routes(rest_magento)

    rest_shop.write(change("A", websites=put("germany")))

    assert routes(rest_magento)[-2:] == ["POST all/products/cost", "POST all/products/cost-delete"]


@pytest.mark.parametrize(("on_save", "saves"), [(True, 60), (False, 0)])
def test_new_prices_are_saved_for_catalog_rules_only_where_indexers_are_on_save(
    rest_shop, rest_magento, on_save, saves
):
    rest_magento.shop.indexes_on_save = on_save
    skus = [f"SKU-{number}" for number in range(60)]
    rest_shop.write(*(product(sku, stock=IN_STOCK, websites=put("base")) for sku in skus))
    routes(rest_magento)

    rest_shop.write(*(change(sku, price=30) for sku in skus))

    assert routes(rest_magento).count("POST all/products") == saves
    assert rest_magento.shop.products["sku-0"].lists["website_ids"] == [1]


def test_a_websites_own_price_is_no_sign_of_indexers_on_schedule(rest_shop, rest_magento):
    rest_shop.write(product("A", websites=put("germany"), values={"de": {"price": Decimal(12)}}))
    routes(rest_magento)

    rest_shop.write(change("A", price=30))

    assert routes(rest_magento)[-1] == "POST all/products"


def test_a_new_category_is_also_sent_as_the_id_that_wakes_the_indexer(rest_shop, rest_magento):
    rest_shop.write(product("A"))

    rest_shop.write(change("A", categories=put(Category(3))))

    *_, (_, _, body) = rest_magento.writes
    ids = {"attribute_code": "category_ids", "value": ["3"]}
    assert ids in body["product"]["custom_attributes"]


def test_a_product_that_is_not_indexed_yet_can_be_renamed(rest_shop, rest_magento):
    rest_shop.write(product("A", stock=IN_STOCK))
    rest_magento.shop.not_indexed.add("A")

    assert rest_shop.results(change("A", new_sku="B")) == {"A": "updated"}


@pytest.mark.parametrize("units", [2, 5])
def test_a_product_with_open_orders_keeps_its_sku(rest_shop, rest_magento, units):
    rest_shop.write(product("A", stock=IN_STOCK))
    rest_magento.shop.reserved["A"] = units

    assert rest_shop.results(change("A", new_sku="B")) == {"A": "not_through_rest"}
    assert list(rest_magento.shop.products) == ["a"]


def test_a_category_keeps_its_old_url_as_a_redirect(rest_shop, rest_magento):
    path, values = ("Default Category", "Sale"), {"admin": {"url_key": "bargains"}}

    rest_shop.write_structure(CategoryChange(name="Sale", path=path, values=values))

    [(_, _, body)] = rest_magento.writes
    keeps = {"attribute_code": "save_rewrites_history", "value": True}
    assert keeps in body["category"]["custom_attributes"]


def test_many_prices_and_quantities_are_written_without_reading_whole_products(
    rest_shop, rest_magento
):
    skus = [f"SKU-{number}" for number in range(60)]
    others = product("OFF", stock=IN_STOCK, status=2), product("SOLD", stock={"qty": 0})
    rest_shop.write(*(product(sku, stock=IN_STOCK) for sku in skus), *others)
    changes = [change(sku, price=4, stock={"qty": 7}) for sku in (*skus, "OFF", "SOLD", "NONE")]

    outcomes = {one.sku: one for one in rest_shop.load(*changes)}

    assert [sku for sku, one in outcomes.items() if one.product_id] == ["OFF", "SOLD"]
    assert [sku for sku, one in outcomes.items() if one.result != "updated"] == ["NONE"]
    assert [sku for sku, one in outcomes.items() if one.not_for_sale] == ["OFF"]
    for found in map(rest_shop.read, ("SKU-7", "SOLD")):
        assert (found.values["admin"]["price"], found.stock["qty"], found.stock["is_in_stock"]) == (
            4,
            7,
            1,
        )
    routes(rest_magento)
    rest_shop.load(*changes)
    assert routes(rest_magento) == []


def test_a_shop_without_msi_gets_its_stock_by_the_stock_item(rest_shop, rest_magento):
    rest_magento.shop.has_msi = False
    rest_shop.write(product("A", stock=IN_STOCK))

    rest_shop.write(change("A", stock={"qty": 7}))

    assert routes(rest_magento) == ["POST all/products", "PUT all/products/A/stockItems/1"]
    assert rest_shop.read("A").stock["qty"] == 7


def test_adobe_commerce_gets_a_special_price_by_a_save_which_schedules_nothing(shop, rest_magento):
    attributes = rest_magento.shop.attributes
    attributes["is_returnable"] = attributes["tagline"] | {
        "attribute_code": "is_returnable",
        "attribute_id": 999,
    }
    shop.write(product("A"))

    shop.write(change("A", special_price=5))

    assert routes(rest_magento) == ["POST all/products"] * 2
    assert shop.read("A").values["admin"]["special_price"] == 5


def test_an_image_that_staff_uploaded_is_known_by_its_content(shop, rest_magento):
    image = Image("a.jpg", image_bytes("red"))
    shop.write(product("A", images=put(image)))
    [entry] = rest_magento.shop.products["a"].lists["media_gallery_entries"]
    rest_magento.shop.files["/p/h/photo.jpg"] = rest_magento.shop.files[entry["file"]]
    entry["file"] = "/p/h/photo.jpg"

    for dry_run in (True, False):
        assert shop.results(change("A", images=put(image)), dry_run=dry_run) == {"A": "unchanged"}


def test_what_the_api_cannot_write_is_named(shop, rest_magento):
    axes = put(Axis("color", titles={"fr": "Teinte"}))
    parent = product("P", type_id="configurable", axes=axes, variants=put(Variant("A")))
    assert shop.results(product("A", color="Red"), parent) == {
        "A": "created",
        "P": "not_through_rest",
    }
    routes(rest_magento)

    swatch = OptionChange({"admin": "Red"}, {"admin": Swatch(1, "#f00")})
    assert shop.write_structure(
        AttributeChange(name="color", options=[swatch]),
        AttributeChange(name="tagline", settings={"frontend_input": "textarea"}),
        AttributeChange(name="banner", entity="catalog_category"),
    ) == ["unchanged", "not_through_rest", "not_through_rest"]
    assert routes(rest_magento) == []
