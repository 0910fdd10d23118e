"""What holds for a request whichever way it takes to the shop."""

import base64
import csv
import io
import json
import zipfile

import pytest

from tests.support.bulk_api import PRODUCTS, item, new_item
from tests.support.image_server import image_bytes

PACEMAKER = "/rest/async/bulk/V1/pacemaker/products"


def test_the_first_poll_lists_every_item_as_open_and_the_shop_has_none(either_way):
    uuid = either_way.send(new_item("A"), new_item("B"))

    assert either_way.statuses(uuid) == [4, 4]
    assert either_way.skus() == []


def test_a_bad_product_fails_alone_with_its_cause(either_way):
    bad_set, bad_price = new_item("B", attribute_set_id=999), new_item("C", price="abc")
    uuid = either_way.send(new_item("A"), bad_set, bad_price, item(None), new_item("D"))
    either_way.beat()

    assert either_way.statuses(uuid) == [1, 3, 3, 3, 1]
    assert "999" in either_way.messages(uuid)[1]
    assert "abc" in either_way.messages(uuid)[2]
    assert either_way.skus() == ["A", "D"]


def test_a_warning_stands_in_the_message_of_a_complete_item(either_way):
    uuid = either_way.send(new_item("A", custom_attributes={"nope": 1}))
    either_way.beat()

    assert either_way.statuses(uuid) == [1]
    assert either_way.messages(uuid)[0].startswith("Service execution success: created. nope: ")


def test_items_on_one_sku_apply_in_order_and_each_has_its_own_status(either_way):
    statuses = either_way.write(
        new_item("A", price=1), item("a", price=2), item("A", price=-1), item("A", name="Last")
    )

    assert statuses == [1, 1, 3, 1]
    assert (either_way.value("A", "price"), either_way.value("A", "name")) == (2, "Last")


def test_a_new_product_can_take_the_url_key_that_an_existing_one_gives_up(either_way):
    either_way.write(new_item("OLD", custom_attributes={"url_key": "chair"}))

    statuses = either_way.write(
        item("OLD", custom_attributes={"url_key": "old-chair"}),
        new_item("NEW", custom_attributes={"url_key": "chair"}),
    )

    assert statuses == [1, 1]
    assert either_way.value("NEW", "url_key") == "chair"


def test_a_deletion_removes_the_product_and_fails_for_an_unknown_sku(either_way):
    either_way.write(new_item("A"), new_item("B"))

    route = {"method": "DELETE", "path": f"{PRODUCTS}/bySku"}
    assert either_way.write({"sku": "A"}, {"sku": "NONE"}, **route) == [1, 3]
    assert either_way.skus() == ["B"]


def test_a_store_code_sets_that_views_values_alone(either_way):
    either_way.write(new_item("A", name="Chair"))
    either_way.write(item("A", name="Stuhl"), path="/rest/de/async/bulk/V1/products")

    names = [either_way.value("A", "name", store) for store in ("admin", "fr", "de")]
    assert names == ["Chair", None, "Stuhl"]


@pytest.mark.parametrize("path", [PACEMAKER, PACEMAKER.replace("/rest", "/rest/default")])
def test_without_a_store_code_a_new_product_gets_default_values_and_one_website(either_way, path):
    assert either_way.write(new_item("A", name="Chair"), path=path) == [1]

    assert either_way.value("A", "name") == "Chair"
    with either_way.shop() as shop, shop.connect() as connection:
        assert [*connection.rows("SELECT website_id FROM {catalog_product_website}")] == [(1,)]


def picture(name):
    content = {"base64_encoded_data": base64.b64encode(image_bytes()).decode(), "name": name}
    return [{"media_type": "image", "types": ["image"], "content": content}]


def test_an_image_sent_as_base64_reaches_the_shop(either_way):
    uuid = either_way.send(new_item("A", media_gallery_entries=picture("../Front, left.jpg")))
    either_way.beat()

    assert either_way.messages(uuid) == ["Service execution success: created."]
    assert either_way.value("A", "image").startswith("/f/r/front-left-")


def test_a_bulk_request_can_be_undone(either_way):
    either_way.write(new_item("A", price=10))
    uuid = either_way.send(item("A", price=99))
    either_way.beat()

    reply = either_way.client.post(f"/api/jobs/{either_way.request(uuid)['job_id']}/undo")
    either_way.beat()

    assert reply.status_code == 202
    assert either_way.value("A", "price") == 10


def files_of(api, uuid):
    uploads = api.pipeline(api.request(uuid)["pipeline_id"])["uploads"]
    return {
        upload["name"]: api.client.get(f"/api/pipeline-uploads/{upload['id']}/file").content
        for upload in uploads
    }


def column(content, name):
    return [row[name] for row in csv.DictReader(io.StringIO(content.decode()))]


def test_a_large_request_is_sorted_into_new_and_existing_products(make_api):
    api = make_api(threshold=2)
    api.write(new_item("OLD"))

    uuid = api.send(new_item("NEW"), item("old", price=2), item("NEW", price=3))
    api.beat()

    files = files_of(api, uuid)
    assert list(files) == ["new.csv", "existing.csv"]
    assert column(files["new.csv"], "sku") == ["NEW"]
    assert column(files["existing.csv"], "sku") == ["old", "NEW"]
    assert api.pipeline(1)["name"] == "import_catalog"


def test_the_csv_names_variants_and_images_as_magentos_importer_needs_them(make_api):
    api = make_api(threshold=0)
    child = api.send(new_item("RED", custom_attributes={"color": "4"}))
    api.beat()
    child_id = json.loads(api.operations(child, "detailed-status")[0]["result_serialized_data"])[
        "id"
    ]

    extensions = {
        "configurable_product_options": [{"attribute_id": 93, "values": [{"value_index": 4}]}],
        "configurable_product_links": [child_id],
    }
    parent = new_item(
        "STOOL",
        type_id="configurable",
        extension_attributes=extensions,
        media_gallery_entries=picture("front.jpg"),
    )
    uuid = api.send(parent)
    api.beat()

    files = files_of(api, uuid)
    assert column(files["new.csv"], "configurable_variations") == ["sku=RED,color=Red"]
    with zipfile.ZipFile(io.BytesIO(files["images.zip"])) as archive:
        assert archive.read(column(files["new.csv"], "base_image")[0]) == image_bytes()


@pytest.mark.parametrize(
    ("settings", "count", "topic", "way"),
    [
        ("", 2, "async.magento.catalog.api.productrepositoryinterface.save.post", "direct"),
        ("", 3, "async.bulk.pacemaker.post.save", "pipeline"),
        (
            "bulk.enabled = false",
            3,
            "async.magento.catalog.api.productrepositoryinterface.save.post",
            "direct",
        ),
    ],
)
@pytest.mark.parametrize("path", [PACEMAKER, PRODUCTS])
def test_only_more_products_than_the_threshold_take_the_pipeline(
    make_api, settings, count, topic, way, path
):
    api = make_api(settings, threshold=2)

    request = api.request(api.send(*(new_item(f"P{n}") for n in range(count)), path=path))

    assert (request["topic"], request["way"]) == (topic, way)


def test_both_ways_work_on_postgresql(make_api, postgresql_url):
    api = make_api(threshold=1, database=postgresql_url)
    small = api.send(new_item("A\0"))
    large = api.send(new_item("A", price=1), item("A", price=2), new_item("B", type_id="no\0pe"))
    api.beat()

    assert (api.statuses(small), api.statuses(large)) == ([3], [1, 1, 3])
    assert api.value("A", "price") == 2
