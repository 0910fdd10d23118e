"""Logidav's file attributes, from their URL to the shop's media."""

from pathlib import Path

import pytest

from tests.support.hub import sofa

MANUAL = b"%PDF-1.4 How to assemble it"


@pytest.fixture
def site(make_site):
    return make_site('images.allowed_hosts = ["127.0.0.1"]')


def with_file(sku, url):
    return sofa(sku, fileAttributes=[{"attribute_code": "tagline", "url": url}])


def test_a_document_is_stored_in_the_media_and_a_web_page_is_left_out(site, image_server):
    site.send(
        with_file("A", image_server.serve("/manual.pdf", MANUAL)),
        with_file("B", image_server.serve("/page.pdf", b"<script>alert(1)</script>")),
    )

    folder = Path(site.tenant.shop_media, "catalog/product")
    [file] = [path for path in folder.rglob("*") if path.is_file()]
    assert file.read_bytes() == MANUAL
    assert site.value("tagline", "A") == f"/{file.relative_to(folder)}"
    assert (site.value("name", "B"), site.value("tagline", "B")) == ("Sofa B", None)
