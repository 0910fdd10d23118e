"""Feeds from real servers on loopback, through `skuway supplier` and the heartbeat."""

import base64
import gzip
import json
import os
import re
from datetime import timedelta
from urllib.parse import parse_qsl

import pytest

from skuway.hub.intake.feeds.store import find_feed, update_feed
from skuway.runtime.jobs.records import list_jobs
from skuway.runtime.tables import now
from tests.support.exchange_servers import PASSWORD
from tests.support.image_server import image_bytes
from tests.support.installations import run_command
from tests.support.supplier_files import zipped

FEED = b"Ref;Name;Price\nA;Lamp;10\n"
FIXED = ("--fixed", "attribute_set_code=Furniture", "--fixed", "product_websites=base")
MAPPING = ("--column=Ref=sku", "--column=Name=name", "--column=Price=price", *FIXED)
HOSTS = '[feeds]\nallowed_hosts = ["127.0.0.1"]\n[images]\nallowed_hosts = ["127.0.0.1"]\n'


@pytest.fixture
def site(make_site, hook):
    return make_site(
        f'{HOSTS}[notify]\nwebhook_secret = "a-secret-of-some-length"\nwebhook_url = "{hook.url}"\n'
    )


@pytest.fixture
def acme(site):
    return lambda command, *rest: run_command(site.installation, "supplier", command, "acme", *rest)


def save(acme, *arguments):
    result = acme("save", *arguments)
    assert result.exit_code == 0, result.output
    return result


def price(site):
    return site.product().document.values["admin"]["price"]


def when_due(site):
    update_feed(site.tenant, "acme", next_fetch_at=now())
    site.beat(may_fail=True)


def test_a_url_alone_gives_columns_and_then_products(acme, site, image_server):
    xml = b"<list><item><ref>A</ref><title>Lamp</title><cost>4.55</cost></item></list>"
    save(acme, "--url", image_server.serve("/feed.xml.gz", gzip.compress(xml)), *FIXED)
    save(acme, "--formula", "price=ending([cost] * 2.2, .90)")

    assert acme("fetch").exit_code == 0
    site.beat()

    assert (site.value("name"), str(site.value("price").normalize())) == ("Lamp", "10.9")
    assert re.search("Take in feed.xml.gz .* 1 created", acme("show").stdout)


def test_an_unchanged_feed_is_not_sent_again_unless_the_mapping_is_new(acme, site, image_server):
    url = image_server.serve("/a.csv", FEED, headers={"ETag": '"1"', "Last-Modified": "Then"})
    image_server.serve("/a.csv", status=304)
    image_server.serve("/a.csv", FEED)
    save(acme, "--url", url, *MAPPING)
    acme("fetch")

    again = acme("fetch")
    assert (again.exit_code, "has not changed" in again.stdout) == (0, True)
    assert [image_server.headers[one] for one in ("If-None-Match", "If-Modified-Since")] == [
        '"1"',
        "Then",
    ]
    assert len(list_jobs(site.tenant, kinds=["intake"])) == 1

    save(acme, "--formula", "price=[Price] * 2")
    acme("fetch")
    assert (image_server.headers["If-None-Match"], price(site)) == (None, 20)


@pytest.mark.parametrize(
    ("login", "options", "header", "sent"),
    [
        ("anna:s3cret@", (), "Authorization", f"Basic {base64.b64encode(b'anna:s3cret').decode()}"),
        ("", ("--token", "s3cret"), "Authorization", "Bearer s3cret"),
        ("", ("--header", "X-Key: s3cret"), "X-Key", "s3cret"),
    ],
)
def test_a_secret_is_sent_to_its_own_server_and_never_shown(
    acme, site, image_server, login, options, header, sent
):
    url = image_server.serve("/a.csv?key=s3cret", status=401).replace("//", f"//{login}")
    results = [save(acme, "--url", url, *options, *MAPPING), acme("fetch"), acme("show", "--json")]
    site.beat(may_fail=True)

    assert (results[1].exit_code, image_server.headers[header]) == (2, sent)
    assert "s3cret" not in f"{[one.output for one in results]}{list_jobs(site.tenant)}"

    elsewhere = image_server.serve("/b.csv", FEED).replace("127.0.0.1", "localhost")
    site.tenant.settings.feeds.allowed_hosts.append("localhost")
    moved = image_server.serve("/moved", status=302, headers={"Location": elsewhere})
    save(acme, "--url", moved)
    save(acme, "--schedule", "0 * * * *")
    when_due(site)
    assert (price(site), image_server.headers[header]) == (10, None)

    save(acme, "--url", elsewhere)
    assert json.loads(acme("show", "--json").stdout)["feed"]["secrets"] == []


@pytest.mark.parametrize("scheme", ["http", "ftp", "sftp"])
def test_a_private_address_is_refused_unless_listed(make_site, image_server, scheme):
    installation = make_site().installation
    url = image_server.serve("/a.csv", FEED).replace("http", scheme)
    run_command(installation, "supplier", "save", "acme", "--url", url, *MAPPING)

    result = run_command(installation, "supplier", "fetch", "acme")

    assert (result.exit_code, image_server.requests) == (2, [])
    assert "feeds.allowed_hosts" in result.output


@pytest.mark.parametrize("kind", ["ftp", "ftps", "sftp"])
def test_the_newest_file_of_a_pattern_is_taken_once(acme, site, request, kind):
    server = request.getfixturevalue(f"{kind}_exchange")
    for age, name in enumerate(["stock-3.csv.part", "other.csv", "stock-1.csv", "stock-2.csv"]):
        (server.root / name).write_bytes(FEED.replace(b"10", b"1%d" % age))
        os.utime(server.root / name, (1e9, 1e9 - 100 * age))
    base, _, query = server.url.partition("?")
    shown = save(acme, "--url", f"{base}/stock-*?{query}", *MAPPING).output

    assert (acme("fetch").exit_code, price(site)) == (0, 12)
    assert "has not changed" in acme("fetch").stdout
    assert PASSWORD not in shown

    save(acme, "--url", f"{base}/prices.csv?{query}")
    assert 'has no file "prices.csv"' in acme("fetch").output


def test_an_ssh_key_is_stored_and_a_host_key_must_be_confirmed(acme, site, openssh_exchange):
    (openssh_exchange.root / "a.csv").write_bytes(FEED)
    base, _, query = openssh_exchange.url.partition("?")
    save(acme, "--url", f"{base}/a.csv", "--key", dict(parse_qsl(query))["key"], *MAPPING)

    fingerprint = re.search(r"SHA256:[\w+/]+", acme("fetch").output)[0]
    assert site.product() is None

    assert "PRIVATE" not in save(acme, "--host-key", fingerprint, "--json").output
    assert (acme("fetch").exit_code, price(site)) == (0, 10)


def test_a_schedule_fetches_and_an_outage_notifies_once(acme, site, image_server, hook):
    url = image_server.serve("/a.csv", status=503)
    image_server.serve("/a.csv", FEED)
    image_server.serve("/a.csv", status=404)
    save(acme, "--url", url, "--schedule", "0 3 1 1 *", *MAPPING)
    site.beat()
    assert image_server.requests == []

    when_due(site)
    assert (site.value("price"), hook.posts) == (10, [])

    for _ in range(3):
        when_due(site)
    assert [job.state for job in list_jobs(site.tenant, kinds=["fetch"])] == [
        "waiting",
        "failed",
        "finished",
    ]
    assert [b"answered 404" in body for _, body in hook.posts] == [True]

    assert acme("remove").exit_code == 0
    assert (find_feed(site.tenant, "acme"), list_jobs(site.tenant, states=["waiting"])) == (
        None,
        [],
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is empty"),
        (b"Ref;Name;Price\n", "holds no products"),
        (b"Ref;Name;Tarif\nA;Lamp;10\n", "mapping has this column"),
        (b"<html><body>Sign in</body></html>", "an HTML page"),
    ],
)
def test_an_empty_or_reshaped_feed_needs_a_person(acme, site, image_server, hook, content, said):
    save(acme, "--url", image_server.serve("/a.csv", content), "--schedule", "0 3 1 1 *", *MAPPING)

    when_due(site)

    (job,) = list_jobs(site.tenant, states=["failed"])
    assert (said in job.reason, len(hook.posts)) == (True, 1)


def test_a_feed_without_news_is_late_once(acme, site, image_server, hook):
    url = image_server.serve("/a.csv", FEED)
    save(acme, "--url", url, "--late-after", "24", *MAPPING)
    acme("fetch")
    update_feed(site.tenant, "acme", changed_at=now() - timedelta(hours=25))

    for _ in range(2):
        acme("fetch")
        site.beat(may_fail=True)
    assert [b"nothing new since" in body for _, body in hook.posts] == [True]
    assert "is late" in acme("show").stdout

    image_server.replies["/a.csv"] = [(200, {}, FEED.replace(b"10", b"11"))]
    acme("fetch")
    assert json.loads(acme("show", "--json").stdout)["feed"]["late_since"] is None


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--url", "ftp:/anna:s3cret@host/a.csv"], "starts with http://"),
        (["--url", "file:///etc/passwd"], "starts with http://"),
        (["--schedule", "0 * * * *"], "needs a URL"),
        (["--url", "https://x.example/a", "--schedule", "hourly"], "is not a schedule"),
        (["--formula", "price=[Price] *"], "cannot be read"),
        (["--stock-source", "mars"], "not an inventory source"),
    ],
)
def test_what_cannot_work_is_not_saved(acme, arguments, said):
    result = acme("save", *arguments, *MAPPING)

    assert (result.exit_code != 0, said in result.stderr, "s3cret" in result.output) == (
        True,
        True,
        False,
    )
    assert "no supplier" in acme("show").stderr


@pytest.mark.parametrize(
    "mapping",
    [
        ("--preset", "shopify"),
        ("--sample", "FILE"),
        ("--sample", "FILE", "--column", "Handle=parent_sku", "--vary-by", "color"),
        (
            "--sample",
            "FILE",
            "--column=Handle=parent_sku",
            "--column=Title=parent_name",
            "--vary-by=color",
        ),
    ],
)
def test_shopifys_rows_become_a_parent_with_its_variants_and_images(
    acme, site, image_server, write_file, mapping
):
    red, blue = (image_server.serve(f"/{one}.png", image_bytes(one)) for one in ("red", "blue"))
    file = write_file(
        "Handle,Title,Colour,Variant SKU,Price,Image\n"
        f"stool,Stool,Red,ST-R,10,{red}\nstool,,Blue,ST-B,10,\nstool,,,,,{blue}\n"
    )
    save(acme, *(file if one == "FILE" else one for one in mapping), *FIXED)

    assert acme("upload", file).exit_code == 0
    site.beat()

    stool = site.in_shop("stool").change
    assert ([one.product for one in stool.variants.put], len(stool.images.put)) == (
        ["ST-R", "ST-B"],
        2,
    )
    assert (site.value("name", "stool"), site.value("name", "ST-B")) == ("Stool", "Stool - Blue")


def test_a_zips_images_reach_the_shop_and_a_repeat_changes_nothing(acme, site, write_file):
    members = {"a.csv": "Ref;Name;Price;Photo\nA;Lamp;10;a.png\n", "img/a.png": image_bytes()}
    file = write_file(zipped(members), "a.zip")
    save(acme, "--sample", file, "--column", "Name=name,meta_title", *FIXED)
    acme("upload", file)
    site.beat()

    assert (len(site.in_shop().change.images.put), site.value("meta_title")) == (1, "Lamp")
    assert json.loads(acme("upload", file, "--json").stdout)["counts"] == {"unchanged": 1}


def test_the_api_stores_a_feed_without_giving_its_secrets_back(site, make_client, image_server):
    client, address = make_client(site.tenant, "editor"), "/api/suppliers/acme"
    layout = {"formulas": {"price": "[Price] * 2"}, "fixed": {"product_websites": "base"}}
    assert client.put(address, json={"layout": layout}).status_code == 200

    url = image_server.serve("/a.csv?key=s3cret", FEED)
    feed = client.patch(f"{address}/feed", json={"url": url, "token": "s3cret"})
    assert (feed.json()["secrets"], "s3cret" in feed.text) == (["token"], False)
    assert client.patch(f"{address}/feed", json={"url": feed.json()["url"]}).status_code == 200
    local = client.patch(f"{address}/feed", json={"url": "sftp://x.example/a?key=id_ed25519"})
    assert local.json()["code"] == "bad_url"

    columns = client.post(f"{address}/feed/columns").json()["layout"]["columns"]
    client.put(address, json={"layout": {"columns": columns}})
    assert client.post(f"{address}/fetch").status_code == 202
    site.beat()

    assert price(site) == 20
    assert [job["counts"] for job in client.get(f"{address}/deliveries").json()] == [{"created": 1}]
