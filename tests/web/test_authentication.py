import time

import pytest
from oauthlib.oauth1 import SIGNATURE_TYPE_QUERY, Client
from sqlalchemy import select

from skuway.runtime.access import tables
from skuway.runtime.access.sessions import create_admin_token
from skuway.runtime.access.tokens import create_oauth_keys, create_token, list_tokens, revoke_token
from tests.support.app_clients import PASSWORD, ensure_user

ANY_QUERY = "http://testserver/metrics"
ME = "http://testserver/api/me"


@pytest.fixture
def stranger(make_client, tenant):
    return make_client(tenant, None)


def bearer(secret):
    return {"Authorization": f"bearer {secret}"}


def signed(keys, url=ME, **options):
    """The URL and headers of a GET, as oauthlib's client signs it."""
    settings = {
        "client_secret": keys.consumer_secret,
        "resource_owner_key": keys.access_token,
        "resource_owner_secret": keys.access_token_secret,
        "signature_method": "HMAC-SHA256",
    }
    url, headers, _ = Client(keys.consumer_key, **settings | options).sign(url)
    return {"url": url, "headers": headers}


def test_a_token_is_stored_as_a_hash_and_works_until_it_is_revoked(make_client, each_tenant):
    stranger = make_client(each_tenant, None)
    secret = create_token(each_tenant, "erp")
    with each_tenant.database.read() as connection:
        assert secret not in str(connection.execute(select(tables.tokens)).all())

    assert stranger.get(ME, headers=bearer(secret)).json()["name"] == "erp"
    (token,) = list_tokens(each_tenant)
    assert token.used_at

    revoke_token(each_tenant, token.id)
    assert stranger.get(ME, headers=bearer(secret)).status_code == 401


def test_a_secret_works_only_the_way_it_was_given_out(stranger, make_client, tenant):
    cookie = make_client(tenant, "editor", login=True).cookies["skuway_session"]
    admin_token = create_admin_token(tenant.installation, "editor", PASSWORD)
    access_token = create_oauth_keys(tenant, "erp").access_token

    assert stranger.get(ME, headers=bearer(admin_token)).json()["role"] == "editor"
    assert stranger.get(ME, headers={"Cookie": f"skuway_session={admin_token}"}).status_code == 401
    assert stranger.get(ME, headers=bearer(cookie)).status_code == 401
    assert stranger.get(ME, headers=bearer(access_token)).status_code == 401


def test_a_token_of_a_tenant_that_left_the_settings_opens_nothing(
    make_installation, make_client, postgresql_url
):
    before = make_installation("[tenants.gone]", database=postgresql_url)
    secret = create_token(before.tenant("gone"), "erp")

    after = make_installation(database=postgresql_url)

    assert make_client(after.tenant(), None).get(ME, headers=bearer(secret)).status_code == 401


@pytest.mark.parametrize("options", [{}, {"signature_type": SIGNATURE_TYPE_QUERY}, {"realm": "x"}])
def test_a_signed_request_is_taken_once(make_client, each_tenant, options):
    stranger = make_client(each_tenant, None)
    url = f"{ANY_QUERY}?criteria%5B0%5D=a%20b%2Bc&empty=&twice=2&twice=1&accent=%C3%A9"
    request = signed(create_oauth_keys(each_tenant, "erp"), url, **options)

    assert stranger.get(**request).status_code == 200
    assert stranger.get(**request).json()["message"] == "The nonce is already being used."


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"signature_method": "HMAC-SHA1"}, "HMAC-SHA256"),
        ({"signature_method": "PLAINTEXT"}, "HMAC-SHA256"),
        ({"client_secret": "wrong"}, "signature is invalid"),
        ({"resource_owner_secret": "wrong"}, "signature is invalid"),
        ({"resource_owner_key": "wrong"}, "unknown or revoked"),
        ({"resource_owner_key": None}, '"oauth_token" is required'),
        ({"timestamp": str(int(time.time()) - 700)}, "timestamp"),
        ({"timestamp": str(int(time.time()) + 7000)}, "timestamp"),
        ({"timestamp": "9" * 5000}, "timestamp"),
    ],
)
def test_a_badly_signed_request_is_told_why(stranger, tenant, options, cause):
    reply = stranger.get(**signed(create_oauth_keys(tenant, "erp"), **options))

    assert reply.status_code == 401
    assert cause in reply.json()["message"]


def test_a_signature_covers_the_query(stranger, tenant):
    request = signed(create_oauth_keys(tenant, "erp"), f"{ANY_QUERY}?page=1")

    assert stranger.get(f"{ANY_QUERY}?page=2", headers=request["headers"]).status_code == 401
    assert stranger.get(**request).status_code == 200


@pytest.mark.parametrize(
    "header", ["OAuth", "OAuth a", "OAuth a=", 'OAuth ="', "Bearer", "Basic YTpi"]
)
def test_a_malformed_header_is_refused(stranger, header):
    assert stranger.get(ME, headers={"Authorization": header}).status_code == 401


def test_a_session_changes_nothing_without_its_own_csrf_token(make_client, tenant):
    admin = make_client(tenant, "admin", login=True)
    others = make_client(tenant, "admin", login=True).headers["X-CSRF-Token"]

    for sent in ("", others):
        reply = admin.post("/api/tokens", json={"name": "erp"}, headers={"X-CSRF-Token": sent})
        assert (reply.status_code, reply.json()["code"]) == (403, "csrf")
    assert list_tokens(tenant) == []

    assert admin.post("/api/tokens", json={"name": "erp"}).status_code == 201


@pytest.mark.parametrize(("scheme", "is_secure"), [("http", False), ("https", True)])
def test_the_session_cookie_is_kept_from_scripts_and_other_sites(
    stranger, tenant, scheme, is_secure
):
    form = {"username": ensure_user(tenant, "viewer"), "password": PASSWORD}

    reply = stranger.post(f"{scheme}://testserver/login", data=form)

    session = reply.headers.get_list("set-cookie")[0].split("; ")
    assert {"HttpOnly", "SameSite=lax"} < set(session)
    assert ("Secure" in session) == is_secure


@pytest.mark.parametrize(
    "headers", [{"Sec-Fetch-Site": "cross-site"}, {"Origin": "http://other.test"}]
)
def test_another_site_cannot_sign_a_browser_in(stranger, tenant, headers):
    form = {"username": ensure_user(tenant, "viewer"), "password": PASSWORD}

    assert stranger.post("/login", data=form, headers=headers).status_code == 403
    assert not stranger.cookies


def test_signing_in_leads_only_to_our_own_pages(stranger, tenant):
    form = {"username": ensure_user(tenant, "viewer"), "password": PASSWORD}

    def destination(wanted):
        return stranger.post("/login", params={"next": wanted}, data=form).headers["location"]

    assert destination("/jobs?show=held") == "/jobs?show=held"
    for elsewhere in ("//other.test", "/\\other.test", "/\t/other.test", "http://other.test"):
        assert destination(elsewhere) == "/"


def test_a_new_installation_has_no_login_and_says_how_to_make_one(stranger):
    assert "skuway user add" in stranger.get("/login").text
    assert (
        stranger.post("/login", data={"username": "admin", "password": "admin"}).status_code == 401
    )


def test_changing_ones_password_takes_the_old_one_and_ends_other_sessions(make_client, tenant):
    here, elsewhere = (make_client(tenant, "viewer", login=True) for _ in range(2))
    change = {"current_password": "wrong", "new_password": "another password"}
    assert here.put("/api/me/password", json=change).status_code == 403

    assert here.put("/api/me/password", json=change | {"current_password": PASSWORD}).is_success

    assert (here.get(ME).status_code, elsewhere.get(ME).status_code) == (200, 401)
    assert create_admin_token(tenant.installation, "viewer", "another password")
