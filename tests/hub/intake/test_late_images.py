import pytest

from skuway.product.change import Image, Members
from skuway.runtime.jobs.records import list_jobs, list_problems
from tests.support.hub import sofa
from tests.support.image_server import image_bytes

ALLOWED = 'images.allowed_hosts = ["127.0.0.1"]'


@pytest.fixture
def late_url(image_server):
    """An image whose server is down, until `comes_back`."""
    return image_server.serve("/late.png?token=hunter2", status=503)


def comes_back(image_server):
    image_server.replies["/late.png?token=hunter2"] = [(200, {}, image_bytes("blue"))]


def names(images):
    return [image.source.rpartition("/")[2].partition("-")[0] for image in images.put]


def test_an_image_follows_its_product_once_the_server_is_back(make_site, image_server, late_url):
    site = make_site(ALLOWED)
    other = image_server.serve("/other.png", image_bytes())

    [waiting] = site.send(sofa("A", images=[late_url, other])).left
    assert names(site.in_shop("A").change.images) == ["other"]
    assert "answered 503" in waiting.reason
    [warning] = list_problems(site.tenant, list_jobs(site.tenant, kinds=["intake"])[0].id)
    assert warning.remedy == "Skuway tries again by itself."

    comes_back(image_server)
    assert site.beat().left == []

    assert sorted(names(site.in_shop("A").change.images)) == ["late", "other"]
    [main] = [one for one in site.in_shop("A").change.images.put if "image" in one.roles]
    assert "late" in main.source
    told = [path.read_text() for path in site.logidav.rglob("*.csv")] + [waiting.reason]
    assert "late.png?***" in "".join(told)
    assert "hunter2" not in "".join(told)


def test_a_late_image_never_replaces_a_later_gallery(make_site, image_server, late_url):
    site = make_site(ALLOWED)
    site.send(sofa("A", images=[late_url]))
    comes_back(image_server)

    site.edit("A", images=Members([Image(image_server.serve("/newer.png", image_bytes()))]))
    assert site.beat().left == []

    assert names(site.in_shop("A").change.images) == ["newer"]


def test_a_pipeline_adds_its_late_images_too(make_api, image_server, late_url):
    api = make_api(ALLOWED)
    header = "sku,name,price,attribute_set_code,product_type,base_image"
    api.start({"sofas.csv": f"{header}\nA,Sofa,10,Default,simple,{late_url}\n"})
    assert len(api.beat().left) == 1

    comes_back(image_server)
    assert api.beat().left == []

    assert "late" in api.value("A", "image")
