import pytest

from skuway.product.change import Image
from tests.support.image_server import image_bytes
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
    stored,
    without,
)

RED, GREEN, BLUE = (image_bytes(colour) for colour in ("red", "green", "blue"))


@pytest.fixture
def media(tmp_path):
    return tmp_path / "media"


@pytest.fixture
def options(media, tmp_path):
    (tmp_path / "images").mkdir()
    return {"media": str(media), "images": tmp_path / "images", "allowed_hosts": ["127.0.0.1"]}


@pytest.fixture
def gallery(sandbox, media):
    """Read a product's images in their order, as (content, label)."""

    def read(sku="A", store_id=0):
        found = rows(
            sandbox,
            "SELECT value, label FROM {catalog_product_entity_media_gallery}"
            " JOIN {catalog_product_entity_media_gallery_value} USING (value_id)"
            " JOIN {catalog_product_entity} USING (entity_id)"
            " WHERE sku = ? AND store_id = ? ORDER BY position",
            sku,
            store_id,
        )
        return [((media / f"catalog/product{file}").read_bytes(), label) for file, label in found]

    return read


@pytest.fixture
def role(sandbox, media):
    def read(code):
        files = stored(sandbox, "A", code).items()
        return {store: (media / f"catalog/product{file}").read_bytes() for store, file in files}

    return read


def test_urls_are_told_apart_by_content_and_bad_ones_only_warn(
    sandbox, options, gallery, image_server
):
    urls = [
        image_server.serve("/one/photo.jpg", RED),
        image_server.serve("/two/photo.jpg", GREEN),
        image_server.serve("/image?id=7", BLUE),
        image_server.serve("/again.jpg", RED),
        image_server.serve("/page.jpg", b"<html>Log in</html>"),
    ]
    urls.append(urls[0].replace("one", "missing"))
    given = product("A", images=put(*map(Image, urls)))

    [outcome] = run(sandbox, given, **options)

    assert (outcome.result, len(outcome.problems)) == ("created", 2)
    assert gallery() == [(RED, None), (GREEN, None), (BLUE, None)]
    assert results(sandbox, given, **options) == {"A": "unchanged"}


def test_a_file_that_magento_named_is_recognised_by_its_content(sandbox, options, media):
    (media / "catalog/product/c/h").mkdir(parents=True)
    (media / "catalog/product/c/h/chair.jpg").write_bytes(RED)
    create(sandbox, product("A", images=put(Image("/c/h/chair.jpg"))), **options)

    found = results(sandbox, change("A", images=put(Image("other.jpg", RED))), **options)

    assert found == {"A": "unchanged"}
    assert [path.name for path in media.rglob("*.jpg")] == ["chair.jpg"]


def test_a_new_content_under_an_old_name_takes_the_role(sandbox, options, role):
    given = product("A", images=put(Image("a.jpg", roles=["image"])))
    for content in (RED, BLUE):
        (options["images"] / "a.jpg").write_bytes(content)
        create(sandbox, given, **options)

        assert role("image") == {"admin": content}


def test_a_name_cannot_lead_out_of_the_images_folder(sandbox, options, gallery, tmp_path):
    (tmp_path / "private.jpg").write_bytes(RED)
    (options["images"] / "link.jpg").symlink_to(tmp_path / "private.jpg")
    names = ["../private.jpg", str(tmp_path / "private.jpg"), "link.jpg", "", "a\0.jpg", "x" * 999]

    [outcome] = run(sandbox, product("A", images=put(*map(Image, names))), **options)

    assert codes(outcome) == ["image_not_found"] * 6
    assert gallery() == []


def test_a_whole_gallery_sets_order_and_roles_and_drops_the_rest(sandbox, options, gallery, role):
    first = [Image("r", RED, "Red", roles=["image", "thumbnail"]), Image("g", GREEN)]
    create(sandbox, product("A", images=put(*first)), **options)

    second = exactly(Image("b", BLUE, roles=["image"]), Image("g", GREEN))
    create(sandbox, change("A", images=second), **options)

    assert gallery() == [(BLUE, None), (GREEN, None)]
    assert (role("image"), role("thumbnail")) == ({"admin": BLUE}, {})
    assert stored(sandbox, "A", "image_label") == {}


def test_an_image_that_cannot_be_had_costs_the_product_none(sandbox, options, gallery, role):
    create(sandbox, product("A", images=put(Image("r", RED, roles=["image"]))), **options)

    run(sandbox, change("A", images=exactly(Image("gone.jpg", roles=["image"]))), **options)

    assert (gallery(), role("image")) == ([(RED, None)], {"admin": RED})


def test_a_store_view_has_its_own_label_and_role(sandbox, options, gallery, role):
    images = [Image("r", RED, "Red", roles=["image"]), Image("b", BLUE, "Blue")]
    french = Image("b", BLUE, "Bleu", roles=["image"], store="fr")

    create(sandbox, product("A", images=put(*images, french)), **options)

    assert gallery() == [(RED, "Red"), (BLUE, "Blue")]
    assert gallery(store_id=1) == [(BLUE, "Bleu")]
    assert role("image") == {"admin": RED, "fr": BLUE}


def test_removing_an_image_leaves_it_to_other_products(sandbox, options, gallery, role):
    image = Image("r", RED, roles=["image"])
    create(sandbox, *(product(sku, images=put(image)) for sku in "AB"), **options)

    create(sandbox, change("A", images=without(image)), **options)

    assert (gallery("A"), role("image"), gallery("B")) == ([], {}, [(RED, None)])


def test_a_role_can_be_set_and_cleared_as_a_value(sandbox, options, gallery, role):
    (options["images"] / "a.jpg").write_bytes(RED)
    create(sandbox, product("A", image="a.jpg", thumbnail="a.jpg"), **options)

    create(sandbox, change("A", thumbnail=None), **options)

    assert (gallery(), role("image"), role("thumbnail")) == ([(RED, None)], {"admin": RED}, {})


def test_images_come_from_the_caller_and_go_to_an_sftp_server(sandbox, sftp_exchange):
    given = product("A", images=put(Image("stored:1/Front View.jpg")))

    create(sandbox, given, media=sftp_exchange.url, read_image={"stored:1/Front View.jpg": RED}.get)

    [file] = sftp_exchange.root.glob("catalog/product/f/r/front-view-*.png")
    assert file.read_bytes() == RED


def test_without_a_media_folder_the_product_is_written_with_a_warning(sandbox):
    [outcome] = run(sandbox, product("A", images=put(Image("r", RED))))

    assert (outcome.result, codes(outcome)) == ("created", ["no_media_folder"])
