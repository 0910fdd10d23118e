import pytest

from skuway.images.download import download_images
from skuway.images.network import is_public
from skuway.images.picture import image_refusal
from skuway.product import limits
from tests.support.image_server import image_bytes


def get(url, allowed=("127.0.0.1",)):
    [(_, result)] = download_images([url], allowed)
    return result


def test_each_url_is_fetched_once_and_answered_in_order(image_server):
    urls = [image_server.serve(f"/{n}?size=big", image_bytes((n, 0, 0))) for n in range(100)]

    results = list(download_images(urls + urls, ["127.0.0.1"]))

    assert [url for url, _ in results] == urls
    assert [picture.content for _, picture in results] == [
        image_bytes((n, 0, 0)) for n in range(100)
    ]
    assert len(image_server.requests) == 100


@pytest.mark.parametrize(("format", "extension"), [("JPEG", "jpg"), ("PNG", "png"), ("GIF", "gif")])
def test_the_content_tells_the_kind_and_a_cut_file_is_no_image(image_server, format, extension):
    content = image_bytes(format=format, size=(400, 400))

    assert get(image_server.serve("/whole.txt", content)).extension == extension
    assert get(image_server.serve("/cut", content[:-60])).code == "not_an_image"


def test_a_url_with_spaces_and_accents_is_fetched(image_server):
    image_server.serve("/canap%C3%A9%201.png", image_bytes())

    assert get(image_server.url("/canapé 1.png")).content == image_bytes()


def test_what_cannot_be_had_is_a_warning_that_names_the_url(image_server):
    missing = get(image_server.url("/gone.jpg"))
    page = get(image_server.serve("/page.jpg", b"<html>Sorry</html>"))

    assert (missing.code, missing.warning) == ("image_unavailable", True)
    assert "/gone.jpg" in missing.cause
    assert "404" in missing.cause
    assert (page.code, page.warning) == ("not_an_image", True)
    assert get("no-scheme.jpg").code == "image_url"


def test_a_passing_failure_is_tried_again(image_server):
    image_server.serve("/a", status=503)

    assert get(image_server.serve("/a", image_bytes())).extension == "png"


def test_a_login_in_the_url_is_sent_and_never_shown(image_server):
    problem = get(image_server.url("/gone").replace("//", "//hub:s3cr3t@"))

    assert image_server.headers["Authorization"] == "Basic aHViOnMzY3IzdA=="
    assert "s3cr3t" not in str(problem)


def test_a_private_address_is_refused_unless_listed(image_server):
    assert get(image_server.serve("/a", image_bytes()), allowed=()).code == "image_host_private"
    assert image_server.requests == []


def test_a_redirect_is_checked_like_the_first_address(image_server):
    target = image_server.serve("/inside", image_bytes()).replace("127.0.0.1", "localhost")
    url = image_server.serve("/outside", status=302, headers={"Location": target})

    assert get(url).code == "image_host_private"
    assert image_server.requests == ["/outside"]


def test_redirects_are_followed_up_to_the_limit(image_server):
    image_server.serve("/b", image_bytes())

    assert get(image_server.serve("/a", status=301, headers={"Location": "b"})).extension == "png"
    assert "redirects" in get(image_server.serve("/c", status=302, headers={"Location": "c"})).cause


def test_an_image_past_a_limit_is_refused_before_it_is_read(image_server, monkeypatch):
    huge = image_server.serve("/huge", headers={"Content-Length": limits.IMAGE_BYTES + 1})
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 99)

    assert get(huge).code == "image_too_large"
    assert "99 pixels" in get(image_server.serve("/wide", image_bytes(size=(100, 1)))).cause


@pytest.mark.parametrize(
    "address", ["127.0.0.2", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
)
def test_loopback_is_private_in_every_spelling(address):
    assert not is_public(address)


def test_no_warning_about_an_image_repeats_a_password():
    refused = image_refusal("image_unavailable", "ftp://hub:sesame@files/a.jpg", "is away", "")

    assert refused.problem.cause == '"ftp://files/a.jpg" is away.'
