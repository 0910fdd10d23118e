from datetime import timedelta

import pytest

from skuway.hub.catalog.history import history, product_at
from skuway.maintenance.retention import history as old_history
from skuway.maintenance.retention import jobs as old_jobs
from skuway.product.stored_images import stored_digest
from skuway.runtime.jobs import control
from skuway.runtime.jobs.records import list_jobs
from skuway.runtime.tables import now
from tests.support.hub import sofa
from tests.support.image_server import image_bytes


@pytest.fixture
def clean_up_after(monkeypatch):
    def clean_up(site, days):
        for module in (old_history, old_jobs):
            monkeypatch.setattr(module, "now", lambda: now() + timedelta(days=days))
        old_jobs.remove_old_jobs.look(site.tenant)
        old_history.remove_old_history.look(site.tenant)

    return clean_up


def is_stored(site, digest):
    try:
        return site.tenant.files.size(digest) >= 0
    except FileNotFoundError:
        return False


def test_old_jobs_files_versions_and_images_go_and_the_product_stays(
    make_site, each_database, image_server, clean_up_after
):
    site = make_site('images.allowed_hosts = ["127.0.0.1"]', database=each_database)
    images = []
    for colour in ("red", "blue"):
        site.send(sofa("A", images=[image_server.serve(f"/{colour}.png", image_bytes(colour))]))
        images.append(stored_digest(site.product().document.images.put[0].source))
    site.send(sofa("A", price=90))
    file = site.tenant.files.put(b"a request body").digest

    clean_up_after(site, days=89)
    assert list_jobs(site.tenant)
    assert is_stored(site, file)

    clean_up_after(site, days=91)
    assert (list_jobs(site.tenant), is_stored(site, file)) == ([], False)
    assert len(history(site.tenant, "A")) == 3

    clean_up_after(site, days=366)
    assert [version.number for version in history(site.tenant, "A")] == [3]
    assert [is_stored(site, digest) for digest in images] == [False, True]

    site.send(sofa("A", price=80))
    assert site.value("price") == 80


def test_a_job_that_has_not_ended_keeps_its_file_however_old(make_site, clean_up_after):
    site = make_site("guards.logidav.zero_prices = true")
    site.send(sofa("A"))
    [held] = site.send(sofa("A", price=0)).left

    clean_up_after(site, days=1000)
    control.approve(site.tenant, held.id, "admin")
    site.beat()

    assert site.value("price") == 0


def test_a_version_that_is_no_longer_kept_is_not_mistaken_for_a_later_one(site, clean_up_after):
    for price in (1, 2, 3, 4):
        site.send(sofa("A", price=price))

    clean_up_after(site, days=400)

    assert product_at(site.tenant, "A", 1) is None
    assert product_at(site.tenant, "A", 3).values["admin"]["price"] == 3
