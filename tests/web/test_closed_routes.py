"""Every route is closed unless it is listed here."""

from skuway.runtime.access.rights import Scope
from skuway.runtime.access.tokens import create_token
from skuway.web.caller import may_administer, may_read, may_send_bulk, may_write
from tests.web.routes import routes_of

OPEN = {
    "GET /healthz",
    "GET /readyz",
    "GET /login",
    "POST /login",
    "GET /docs",
    "GET /openapi.json",
    "GET /translations.js",
    "POST /rest/V1/integration/admin/token",
    "POST /rest/{store}/V1/integration/admin/token",
}

VIEWERS_MAY_SEND = {"DELETE /api/session", "PUT /api/me/password"}

RIGHTS = {may_read, may_write, may_send_bulk, may_administer}


def closed_routes(client):
    routes = routes_of(client.app)
    return [route for route in routes if str(route) not in OPEN and "/static/" not in route.path]


def is_turned_away(reply):
    return reply.status_code == 401 or reply.headers.get("location", "").startswith("/login")


def test_a_stranger_and_a_made_up_token_reach_only_the_open_routes(make_client, tenant):
    stranger = make_client(tenant, None)
    made_up = {"Authorization": "Bearer skw_0", "Cookie": "skuway_session=0"}

    reached = [
        str(route)
        for route in closed_routes(stranger)
        for headers in ({}, made_up)
        if not is_turned_away(stranger.request(route.method, route.url(), headers=headers))
    ]

    assert reached == []
    assert {str(route) for route in routes_of(stranger.app)} > OPEN


def test_every_closed_route_names_the_right_it_needs(client):
    assert [str(route) for route in closed_routes(client) if not route.dependencies & RIGHTS] == []


def test_a_viewer_changes_nothing(make_client, tenant):
    viewer = make_client(tenant, "viewer", login=True)

    taken = {
        str(route)
        for route in closed_routes(viewer)
        if route.method != "GET" and str(route) not in VIEWERS_MAY_SEND
        if viewer.request(route.method, route.url()).status_code not in (401, 403)
    }

    assert taken == set()


def test_a_token_for_one_api_does_not_open_the_other(make_client, tenant):
    client = make_client(tenant, None)

    def reached_with(*scopes):
        headers = {"Authorization": f"Bearer {create_token(tenant, 'erp', scopes)}"}
        return {
            route.path.split("/")[1]
            for route in closed_routes(client)
            if client.request(route.method, route.url(), headers=headers).status_code
            not in (401, 403)
        }

    assert reached_with(Scope.BULK) == {"rest"}
    assert "rest" not in reached_with(Scope.READ, Scope.WRITE, Scope.ADMIN)


def test_an_editor_manages_no_user_or_token(client):
    statuses = {
        client.request(route.method, route.url()).status_code
        for route in closed_routes(client)
        if route.path.startswith(("/api/users", "/api/tokens", "/access"))
    }

    assert statuses == {403}
