import json
import re
from decimal import Decimal

import pytest

from skuway.hub.editing.product_edits import restore_version
from skuway.product.change import Action, CustomOption
from tests.support.hub import Site, only, sofa
from tests.support.image_server import image_bytes
from tests.support.loading import exactly, put

ALLOW_IMAGES = '[images]\nallowed_hosts = ["127.0.0.1"]'


def put_sofas(site, shared, change=lambda content: content):
    for path in sorted(shared.glob("logidav/sofas-*.json")):
        site.put(path.name, change(path.read_bytes()))


@pytest.mark.parametrize("exchange", ["folder_exchange", "ftp_exchange"])
def test_one_heartbeat_takes_the_812_sofas_to_the_shop_and_to_their_receipts(
    request, exchange, make_site, shared, mariadb_url, checksums
):
    site = make_site(
        f'[shop]\ndatabase = "{mariadb_url}"', exchange=request.getfixturevalue(exchange)
    )
    put_sofas(site, shared)
    prices = {
        product["sku"]: product["price"]
        for path in shared.glob("logidav/sofas-*.json")
        for product in json.loads(path.read_bytes())["products"]
    }

    site.beat()

    in_shop = site.sql(
        "SELECT sku, product.entity_id, price.value, request_path"
        " FROM {catalog_product_entity} product"
        " JOIN {catalog_product_entity_decimal} price USING (entity_id)"
        " JOIN {eav_attribute} USING (attribute_id)"
        " JOIN {url_rewrite} page ON page.entity_id = product.entity_id AND page.store_id = 1"
        " WHERE attribute_code = 'price' AND entity_type = 'product' AND metadata IS NULL"
    )
    receipts = site.receipts()
    assert len(prices) == len(in_shop) == len(receipts) == 812
    assert {sku: price for sku, _, price, _ in in_shop} == prices
    assert {(r["sku"], int(r["magento_id"]), r["url"].rpartition("/")[2]) for r in receipts} == {
        (sku, id_, path) for sku, id_, _, path in in_shop
    }
    assert {receipt["result"] for receipt in receipts} == {"created"}
    assert [(row["field"], row["level"]) for row in site.report("sofas-1.json")] == [
        ("width_cm", "warning")
    ] * 3
    assert sum(receipt["error"].startswith("width_cm: ") for receipt in receipts) == 3
    assert site.stranded() == []

    before = checksums(mariadb_url)
    put_sofas(site, shared)
    site.beat()
    assert checksums(mariadb_url) == before

    put_sofas(
        site, shared, lambda content: content.replace(b'"price": 35599', b'"price": 30000', 1)
    )
    site.beat()
    after = checksums(mariadb_url)
    written = {table for table in before if before[table] != after[table]}
    # The entity's updated_at moves, and Magento's triggers tell its indexers.
    assert {table for table in written if not table.endswith("_cl")} - {
        "catalog_product_entity"
    } == {"catalog_product_entity_decimal"}
    assert [(r["sku"], r["result"]) for r in site.receipts()[812:]] == [("270169009", "updated")]
    assert site.stranded() == []


def test_the_whole_way_runs_on_every_kind_of_exchange(make_site, any_exchange):
    site = make_site(exchange=any_exchange)

    site.send(sofa("A"), sofa("B", price="free"))

    assert [(row["sku"], row["result"]) for row in site.receipts()] == [("A", "created")]
    assert site.files(site.logidav / "complete") == ["sofas.json", "sofas.json.report.csv"]
    assert site.stranded() == []


def test_all_that_a_supplier_sends_reaches_the_shop(make_site, each_database, image_server):
    settings = (
        '[menzzo]\nfeed_id_attribute = "designer"\nshipping_amount_attribute = "weight"\n'
        '[logidav]\ndelivery_coefficient_attribute = "width_cm"\n'
    )
    site = make_site(settings + ALLOW_IMAGES, database=each_database)
    front = image_server.serve("/Front%20view.png?size=large", image_bytes("red", "PNG"))
    attributes = {"color": "Red", "designer": "Aalto, Alvar", "width_cm": "210"}
    link = {"link_type": "related", "linked_product_sku": "B", "position": 1}

    site.send(
        sofa("A", attributes, weight="12,5", visibility=2, images=[front], productLinks=[link]),
        only("A", name="Canapé A", store_id=1),
        sofa("B", stock={"qty": 4, "is_in_stock": True}),
    )

    stored = site.in_shop("A")
    held = stored.change
    assert (held.attribute_set, held.websites.put) == (9, [1])
    assert [category.reference for category in held.categories.put] == [3]
    assert [one.sku for one in held.links["related"].put] == ["B"]
    assert held.values["fr"] == {"name": "Canapé A"}
    assert [site.value(code) for code in ("status", "visibility", "weight")] == [1, 2, 12.5]
    (image,) = held.images.put
    assert set(image.roles) == {"image", "small_image", "thumbnail"}

    first, second = site.receipts()
    assert first.pop("url").endswith("/" + stored.url_paths["fr"])
    assert first.pop("image").endswith(f"media/catalog/product{image.source}")
    assert first == {
        "sku": "A",
        "magento_id": str(stored.id),
        "feedId": "Aalto, Alvar",
        "availability": "out of stock",
        "shipping_amount": "12.5",
        "type_id": "simple",
        "version": "2",
        "result": "created",
        "error": "",
        "delivery_coefficient": "210",
    }
    assert second["availability"] == "in stock"
    product = site.product("A")
    assert (product.state, product.magento_id) == ("live", stored.id)
    assert product.new_product_id == "DELIVERY-1"


def test_absent_fields_and_empty_lists_stay(site):
    site.send(sofa("A", {"designer": "Aalto"}))

    site.send(only("a", price=80, categories=[], websiteIds=[], images=[]), attribute_set_id="")

    held = site.in_shop().change
    assert [site.value(code) for code in ("price", "name", "designer")] == [80, "Sofa A", "Aalto"]
    assert (held.attribute_set, held.websites.put, len(held.categories.put)) == (9, [1], 1)


def test_null_clears_a_value_in_the_shop(site):
    site.send(sofa("A", {"special_price": "79.90"}))
    assert site.value("special_price") == Decimal("79.9")

    site.send(only("A", {"special_price": None}))

    assert site.value("special_price") is None


def test_products_that_share_a_name_each_get_a_page_which_they_keep(site):
    site.send(sofa("A", name="Nora"), sofa("B", name="Nora"))
    site.send(sofa("C", name="Nora"), sofa("A", name="Nora II"))

    keys = [site.value("url_key", sku) for sku in "ABC"]
    assert keys == ["nora", "nora-b", "nora-c"]


def test_a_deletion_reaches_the_shop(site):
    site.send(sofa())

    site.edit(action=Action.DELETE)
    site.beat()

    assert site.in_shop() is None
    assert (site.product().state, site.product().magento_id) == ("live", None)
    assert site.receipts()[-1]["result"] == "deleted"


def test_a_product_deleted_and_made_again_between_two_exports_keeps_nothing_old(site):
    site.send(sofa("A", {"designer": "Aalto"}))

    site.edit(action=Action.DELETE)
    site.edit(name="Bed", price=5, attribute_set=9)
    site.beat()

    assert (site.value("name"), site.value("designer")) == ("Bed", None)


def test_a_link_to_a_product_of_a_later_file_is_made_when_that_one_comes(site):
    site.send(sofa("A", productLinks=[{"link_type": "upsell", "linked_product_sku": "B"}]))
    assert site.product().problems[0].warning

    site.send(sofa("B"))

    assert [link.sku for link in site.in_shop().change.links["upsell"].put] == ["B"]
    assert (site.product().state, site.product().problems) == ("live", [])
    assert site.beat().ended == []


def test_a_product_that_the_shop_refused_goes_again_with_the_same_file(site):
    site.send(sofa("A", {"url_key": "nora"}))
    site.send(sofa("B", {"url_key": "nora"}))
    assert site.product("B").state == "refused"
    assert "nora" in site.receipts()[-1]["error"]

    site.send(only("A", {"url_key": "nora-a"}))
    site.sql("DELETE FROM {url_rewrite} WHERE redirect_type <> 0")
    site.send(sofa("B", {"url_key": "nora"}))

    assert site.product("B").state == "live"


def test_images_travel_once_and_one_that_cannot_be_had_is_a_warning(make_site, image_server):
    site = make_site(ALLOW_IMAGES)
    red = image_bytes("red")
    urls = [image_server.serve("/a.jpg", red), image_server.serve("/copy-of-a", red)]
    page = image_server.serve("/page.jpg", b"<html>")

    site.send(sofa("A", images=[urls[0], page]), sofa("B", images=[urls[1]]))

    assert len(list(site.menzzo.glob("images/*/*"))) == 1
    assert [len(site.in_shop(sku).change.images.put) for sku in "AB"] == [1, 1]
    assert [(row["code"], row["level"]) for row in site.report()] == [("not_an_image", "warning")]
    assert ["page.jpg" in row["error"] for row in site.receipts()] == [True, False]


def test_the_export_has_the_name_and_the_keys_that_the_old_receiver_knows(site):
    site.edit(name="Sofa", price=5, status=2, attribute_set=9)

    name, content = site.export()

    assert re.fullmatch(r"(\d{14})_\d{1,4}_export-products-\1\.jsonl", name)
    line = json.loads(content)
    assert [change["version"] for change in line.pop("changes")] == [1]
    assert line == {
        "sku": "A",
        "version": 1,
        "status": 2,
        "family": 9,
        "categories": [],
        "channels": [],
        "associations": {},
        "attributes": {"name": "Sofa", "price": 5},
        "images": [],
    }


def test_hub_and_shop_side_run_apart_joined_only_by_ftp(
    make_installation, ftp_exchange, image_server
):
    def half(side):
        toml = f'exchange = "{ftp_exchange.url}"\n[worker]\nsides = ["{side}"]\n{ALLOW_IMAGES}'
        return Site(make_installation(toml), ftp_exchange.root)

    hub, shop = half("hub"), half("shop")
    assert "has not published" in hub.beat(may_fail=True).failed_scans[0].error

    shop.beat()
    hub.send(sofa(images=[image_server.serve("/a.jpg", image_bytes("red"))]))
    assert hub.product().state == "sent"
    shop.beat()
    hub.beat()

    assert (hub.product().state, hub.product().magento_id) == ("live", shop.in_shop().id)
    assert len(shop.in_shop().change.images.put) == 1
    assert not (hub.installation.folder / "sandbox").exists()


@pytest.mark.parametrize("members", [put, exactly])
def test_options_that_share_a_title_all_reach_the_shop_and_can_be_taken_back(site, members):
    def kinds_in_shop():
        site.beat()
        return [option.type for option in site.in_shop().change.custom_options.put]

    site.send(sofa("A"))
    site.edit(custom_options=members(CustomOption("Note", "field")))
    site.edit(custom_options=members(CustomOption("Note", "field"), CustomOption("note", "area")))
    assert kinds_in_shop() == ["field", "area"]

    restore_version(site.tenant, "A", 2, "anna")
    assert kinds_in_shop() == ["field"]

    site.edit(price=90)
    assert kinds_in_shop() == ["field"]
