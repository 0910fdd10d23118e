import pytest

from skuway.product import limits
from skuway.web import rates
from tests.support.exchange_servers import free_port

JSON = {"Content-Type": "application/json"}


def test_a_stranger_is_refused_before_the_body_is_read(make_client, tenant):
    read = []

    def body():
        read.append(True)
        yield b"{}"

    reply = make_client(tenant, None).post("/api/users", content=body(), headers=JSON)

    assert (reply.status_code, read) == (401, [])


def test_a_body_that_states_too_great_a_length_is_refused_in_the_form_of_its_api(client):
    ours = client.post("/api/users", headers={"Content-Length": str(limits.API_BODY_BYTES + 1)})
    magentos = client.post(
        "/rest/async/bulk/V1/products",
        headers=JSON | {"Content-Length": str(limits.REQUEST_BYTES + 1)},
    )

    assert (ours.status_code, ours.json()["code"]) == (413, "too_large")
    assert (magentos.status_code, list(magentos.json())) == (413, ["message"])


def test_a_body_that_states_no_length_is_stopped_at_the_limit(make_client, tenant, monkeypatch):
    monkeypatch.setattr(limits, "API_BODY_BYTES", 100)
    admin = make_client(tenant, "admin")

    reply = admin.post("/api/tokens", content=iter([b" " * 100, b'{"name": "a"}']), headers=JSON)

    assert reply.status_code == 413


def test_only_a_route_that_takes_a_file_takes_a_large_body(make_client, tenant, monkeypatch):
    monkeypatch.setattr(limits, "API_BODY_BYTES", 100)
    admin = make_client(tenant, "admin")
    files = {"file": ("a.csv", "sku\n" * 100)}

    assert admin.post("/api/dry-runs", files=files).status_code == 202
    assert admin.post("/api/tokens", files=files).status_code == 413
    assert make_client(tenant, "viewer").post("/api/dry-runs", files=files).status_code == 413


def test_json_nested_without_end_is_a_bad_request(make_client, tenant):
    reply = make_client(tenant, "admin").post("/api/tokens", content=b"[" * 100_000, headers=JSON)

    assert reply.status_code == 400


def test_each_caller_has_a_rate_of_their_own(make_installation, make_client):
    tenant = make_installation("web.requests_per_minute = 3").tenant()
    hasty, other = make_client(tenant), make_client(tenant)

    replies = [hasty.get("/api/me") for _ in range(4)]

    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 60
    assert other.get("/api/me").status_code == 200


def test_a_rate_starts_again_each_minute(monkeypatch):
    monkeypatch.setattr(rates, "MINUTE", 0)
    rate = rates.Rate(per_minute=1)

    for _ in range(3):
        rate.count("caller")

    assert rate.counts == {"caller": 1}


def test_one_address_cannot_try_logins_without_end(make_client, tenant, monkeypatch):
    monkeypatch.setattr(limits, "LOGINS_PER_MINUTE", 2)
    stranger = make_client(tenant, None)

    statuses = [stranger.post("/login", data={"username": name}).status_code for name in "abc"]

    assert statuses == [401, 401, 429]


@pytest.mark.parametrize("path", ["/login", "/api/me", "/static/logo.svg", "/nowhere"])
def test_every_reply_forbids_inline_code_and_framing(make_client, tenant, path):
    policy = make_client(tenant, None).get(path).headers["Content-Security-Policy"]

    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_a_refusal_does_not_repeat_a_password(make_client, tenant):
    reply = make_client(tenant, "admin").post("/api/users", json={"password": "open sesame now"})

    assert reply.status_code == 422
    assert [problem["field"] for problem in reply.json()["problems"]] == ["name", "role"]
    assert "sesame" not in reply.text


def test_an_outage_of_our_database_is_a_503_that_names_no_password(make_client, make_installation):
    url = f"postgresql://skuway:sesame@127.0.0.1:{free_port()}/skuway"
    stranger = make_client(make_installation(database=url).tenant(), None)

    reply = stranger.get("/api/me", headers={"Authorization": "Bearer a"})

    assert (reply.status_code, reply.json()["code"]) == (503, "unavailable")
    assert "sesame" not in reply.text
    assert stranger.get("/healthz").json() == {"status": "ok"}
