from prometheus_client.parser import text_string_to_metric_families

from tests.support.hub import sofa
from tests.support.installations import postgresql_database


def scrape(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {
        (sample.name, sample.labels.get("state")): sample.value
        for family in families
        for sample in family.samples
    }


def test_the_oldest_unpublished_change_ages_until_it_is_published(site, make_client):
    client = make_client(site.tenant, "viewer")
    site.send(sofa("A"))
    site.edit("A", price=90)

    assert scrape(client)["skuway_oldest_unpublished_change_seconds", None] > 0
    site.beat()

    metrics = scrape(client)
    assert metrics["skuway_oldest_unpublished_change_seconds", None] == 0
    assert metrics["skuway_products", "live"] == 1


def test_a_process_is_not_ready_while_its_database_is_gone(make_installation, make_client):
    with postgresql_database() as url:
        client = make_client(make_installation(database=url).tenant())
        del client.headers["Authorization"]
        assert client.get("/readyz").status_code == 200

    assert (client.get("/readyz").status_code, client.get("/healthz").status_code) == (503, 200)


def test_a_scraper_without_a_token_is_refused_and_not_sent_to_the_login_page(client):
    del client.headers["Authorization"]

    assert client.get("/metrics").status_code == 401
