"""The web app in this process, and clients of it by role."""

import pytest

PASSWORD = "a password for tests"


def ensure_user(tenant, role, name=None):
    """The name of a user with this role and PASSWORD. It is the role's, unless given."""
    from skuway.runtime.access.rights import Role
    from skuway.runtime.access.users import add_user, list_users

    name = name or (role if tenant.name == "default" else f"{role}@{tenant.name}")
    if name not in [user.name for user in list_users(tenant)]:
        add_user(tenant, name, PASSWORD, Role(role))
    return name


def token_for(tenant, role="editor"):
    """A bearer token with a role's scopes, named for it."""
    from skuway.runtime.access.rights import ROLE_SCOPES
    from skuway.runtime.access.tokens import create_token

    return create_token(tenant, role, ROLE_SCOPES[role])


@pytest.fixture(scope="session")
def make_app():
    """FastAPI analyses an app's routes at their first request. These apps share that work."""
    from skuway.web.app import create_app

    routes = []

    def make(installation):
        app = create_app(installation)
        if not routes:
            routes.extend(app.router.routes)
        app.router.routes[:] = routes
        return app

    return make


@pytest.fixture
def make_client(make_app):
    """`make_client(tenant, role)` carries a token; with `login=True`, a session instead.

    With no role it carries nothing.
    """
    from fastapi.testclient import TestClient

    apps = {}

    def make(tenant, role="editor", *, login=False):
        if tenant.installation not in apps:
            apps[tenant.installation] = make_app(tenant.installation)
        client = TestClient(apps[tenant.installation], follow_redirects=False)

        if login:
            form = {"username": ensure_user(tenant, role), "password": PASSWORD}
            assert client.post("/login", data=form).status_code == 303
            client.headers["X-CSRF-Token"] = client.cookies["skuway_csrf"]
        elif role:
            client.headers["Authorization"] = f"Bearer {token_for(tenant, role)}"
        return client

    return make


@pytest.fixture
def client(make_client, tenant):
    """An editor's token on the default tenant. It opens pages too."""
    return make_client(tenant)
