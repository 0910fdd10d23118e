"""Every route, asked by one tenant about all that another tenant has."""

import base64
import itertools
import re
from hashlib import sha256

from sqlalchemy import select

from skuway.runtime.access.rights import Role
from skuway.runtime.access.tokens import create_token
from skuway.runtime.access.users import add_user
from skuway.runtime.tables import metadata
from tests.support.app_clients import PASSWORD
from tests.support.hub import Site, sofa
from tests.support.image_server import image_bytes
from tests.support.installations import run_due_work
from tests.web.routes import routes_of

# In all that the owner has, and in nothing that the other sends.
SECRET = "zanzibar"
SKU, NAME = "OWNED", "owned.json"

SETTINGS = "guards.logidav.zero_prices = true\n[tenants.other]"
SHEET = ("product-import_1_01.csv", f"sku,name,price\n{SKU},Taken,1\n")
MAPPING = {"kind": "option", "attribute": "color", "value": "Mauve"}
EVERYTHING = {"operation": "delete"}
PRODUCTS = [{"product": {"sku": SKU, "price": 1}}]
CSV_IMPORT = {
    "filename": SHEET[0],
    "csvData": base64.b64encode(SHEET[1].encode()).decode(),
    "okFile": True,
}
SAMPLE = {"digest": sha256(SHEET[1].encode()).hexdigest(), "name": SHEET[0]}

# What a route must be sent to get past its checks of form.
REQUESTS = {
    "PUT /api/me/password": {"json": {"current_password": "wrong", "new_password": PASSWORD}},
    "POST /api/users": {"json": {"name": NAME, "password": PASSWORD, "role": "admin"}},
    "PATCH /api/users/{name}": {"json": {"role": "admin", "password": PASSWORD}},
    "POST /api/tokens": {"json": {"name": "erp"}},
    "POST /api/drift/publish-ours": {"json": {"skus": [SKU]}},
    "POST /api/drift/take-theirs": {"json": {"skus": [SKU]}},
    "POST /api/caches/done": {"json": {"up_to": 1000}},
    "POST /api/held-values/approve": {"json": {"all": True}},
    "POST /api/held-values/reject": {"json": {"all": True}},
    "PUT /api/mappings": {"json": MAPPING | {"target": "Red"}},
    "DELETE /api/mappings": {"params": MAPPING | {"value": "Rouge"}},
    "POST /api/mappings/create": {"json": MAPPING},
    "POST /api/mappings/import": {"files": {"file": SHEET}},
    "POST /api/products": {"json": {"sku": "NEW", "name": "New"}},
    "PATCH /api/products/{sku}": {"json": {"values": {"price": 1}}},
    "POST /api/product-history/{sku}": {"json": {"version": 1}},
    "POST /api/product-variants/{sku}": {"json": {"options": {"color": ["Red"]}}},
    "POST /api/product-renames/{sku}": {"json": {"sku": "TAKEN"}},
    "POST /api/suggestions/accept": {"json": {"all": True}},
    "POST /api/suggestions/dismiss": {"json": {"all": True}},
    "POST /api/bulk-update-products-excel": {
        "json": {"products": [{"sku": SKU, "is_enabled": False}]}
    },
    "POST /api/bulk-actions/preview": {"json": EVERYTHING},
    "POST /api/bulk-actions": {"json": EVERYTHING},
    "POST /api/images": {"files": {"file": ("a.png", image_bytes("blue", "PNG"))}},
    "POST /api/categories": {"json": {"parent_id": 2, "values": {"admin": {"name": "Mine"}}}},
    "PATCH /api/categories/{category_id}": {"json": {"values": {"fr": {"name": "Mienne"}}}},
    "PATCH /api/attributes/{code}": {"json": {"order": "alphabetical"}},
    "POST /api/attributes/{code}/options": {"json": {"labels": {"admin": "Mine"}}},
    "PATCH /api/attributes/{code}/options/{option_id}": {"json": {"labels": {"fr": "Mien"}}},
    "POST /api/views": {"json": {"name": "mine", "query": ""}},
    "POST /api/suppliers": {"data": {"name": "mine"}, "files": {"sample": SHEET}},
    "PUT /api/suppliers/{name}": {"json": {"layout": {"columns": []}}},
    "POST /api/suppliers/{name}/columns": {"files": {"sample": SHEET}},
    "PATCH /api/suppliers/{name}/feed": {"json": {"late_after_hours": 1}},
    "POST /api/suppliers/{name}/deliveries": {"json": SAMPLE},
    "POST /api/supplier-samples": {"files": {"file": SHEET}},
    "POST /api/supplier-samples/fetch": {"json": {"supplier": NAME, "feed": {}}},
    "POST /api/supplier-samples/guess": {"json": {"layout": {}, "sample": SAMPLE}},
    "POST /api/supplier-samples/preview": {"json": {"layout": {}, "sample": SAMPLE}},
    "POST /api/dry-runs": {"files": {"file": SHEET}},
    "POST /api/pipelines": {"json": {}},
    "POST /api/pipeline-uploads": {"files": {"files": SHEET}},
    "GET /jobs/{job_id}/problems": {"params": {"code": "unmapped"}},
    "GET /rest/V1/bulk": {"params": {"searchCriteria[pageSize]": 100}},
    "POST /rest/V1/pacemaker/import/csv": {"json": {"source": CSV_IMPORT}},
    "POST /rest/V1/pacemaker/pipeline/{command}": {"params": {"ids": 1}},
    "DELETE /rest/async/bulk/V1/products/bySku": {"json": [{"sku": SKU}]},
}
CLOCKS = ("scan", "shop_look")
NOT_WALKED = ("/static/", "/login", "/admin/token", "/api/session", "/rest/{store}/")

ANSWERS_ANYONE = {
    # As in Magento, a request that is not known has 0 items.
    "GET /rest/V1/bulk/{uuid}/operation-status/{status}",
    # It makes the caller a supplier of their own.
    "PUT /api/suppliers/{name}",
}
# Each tenant's shop has a category, an attribute and an option of these ids.
OF_THE_CALLERS_SHOP = ("{category_id}", "{code}")


def fill(owner, client):
    """Gives the owner one of everything. Returns the values that name them, by parameter."""

    def sent(method, url, **request):
        reply = client.request(method, url, **request)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    site = Site(owner.installation)
    site.send(
        sofa(SKU, name=SECRET),
        sofa(SECRET, {"color": "Mauve"}),
        sofa(f"{SECRET}-2"),
        sofa(f"{SECRET}-5", price="cheap"),
        name=NAME,
    )
    site.sql("UPDATE {catalog_product_entity_decimal} SET value = 7")
    add_user(owner, NAME, PASSWORD, Role.VIEWER)
    add_user(owner, SECRET, PASSWORD, Role.ADMIN)
    create_token(owner, SECRET)

    sheet = ("product-import_1_01.csv", f"sku,name,price\n{SECRET}-3,{SECRET},1\n")
    product = {"sku": f"{SECRET}-4", "name": SECRET, "price": 1, "attribute_set_id": 4}
    image = sent("POST", "/api/images", files={"file": ("a.png", image_bytes("red", "PNG"))})
    bulk = sent("POST", "/rest/async/bulk/V1/products", json=[{"product": product}])
    edit = sent(
        "POST",
        "/api/bulk-update-products-excel",
        **REQUESTS["POST /api/bulk-update-products-excel"],
    )
    dry_run = sent("POST", "/api/dry-runs", files={"file": sheet})
    sent("PATCH", "/api/categories/7", json={"values": {"admin": {"name": SECRET}}})
    sent("PATCH", "/api/attributes/warranty/options/15", json={"labels": {"admin": SECRET}})
    sent("POST", "/api/views", json={"name": SECRET, "query": ""})
    sent(
        "POST",
        "/api/suppliers",
        data={"name": "owned"},
        files={"sample": ("a.csv", f"sku,{SECRET}\nA,1\n")},
    )
    sent("PUT", "/api/mappings", json=MAPPING | {"value": "Rouge", "target": "Red"})
    sent("POST", "/api/pipeline-uploads", files={"files": sheet})
    sent("POST", "/api/pipelines", json={})
    run_due_work(owner)

    sent("POST", "/api/pipeline-uploads", files={"files": sheet})
    sent("POST", "/api/drift/check")
    site.send(sofa(f"{SECRET}-2", price=9000), name="rise.json")
    site.send(sofa(SKU, name=SECRET, price=0), name=f"{SECRET}.json")
    (held,) = sent("GET", "/api/jobs?state=held")
    (bulk_job,) = sent("GET", "/api/jobs?kind=bulk_request")

    return {
        "job_id": [1, edit["job_id"], dry_run["job_id"], held["id"], bulk_job["id"]],
        "name": [NAME, "owned"],
        "sku": [SKU],
        "source": [image["source"]],
        "uuid": [bulk["bulk_uuid"]],
        "status": [1],
        "category_id": [7],
        "code": ["warranty"],
        "option_id": [15],
        "command": ["cancel", "retry"],
        **dict.fromkeys(["token_id", "view_id", "pipeline_id", "step_id"], (1,)),
        "upload_id": [1, 2],
    }


def replies(client, route, owned):
    """The route's answer for each of the owner's things that it can name."""
    names = re.findall(r"\{(\w+)\}", route.path)
    request = REQUESTS.get(str(route), {})
    if route.path.startswith("/rest/async") and not request:
        request = {"json": PRODUCTS}
    if str(route) == "GET /api/images":
        request = {"params": {"source": owned["source"][0]}}

    for values in itertools.product(*(owned[name] for name in names)):
        url = route.url(dict(zip(names, values, strict=True)).get)
        yield client.request(route.method, url, **request)


def names_a_thing(route):
    if any(name in route.path for name in OF_THE_CALLERS_SHOP):
        return False
    return str(route) not in ANSWERS_ANYONE and (
        "{" in route.path or str(route) == "GET /api/images"
    )


def rows_of(tenant):
    """All of a tenant's rows, but for the times of its scans and looks."""
    tables = [
        table
        for table in metadata.sorted_tables
        if "tenant" in table.c and table.name not in CLOCKS
    ]
    with tenant.database.read() as connection:
        return {
            table.name: sorted(
                map(repr, connection.execute(select(table).filter_by(tenant=tenant.name)))
            )
            for table in tables
        }


def shop_of(tenant):
    site = Site(tenant.installation)
    tables = ("catalog_category_entity_varchar", "eav_attribute_option_value")
    return [
        *(site.in_shop(sku) for sku in (SKU, f"{SECRET}-2", "NEW")),
        *(site.sql(f"SELECT * FROM {{{table}}}") for table in tables),
    ]


def test_a_tenants_token_and_login_see_and_change_nothing_of_another(
    make_installation, make_client, each_database
):
    installation = make_installation(SETTINGS, database=each_database)
    owner, other = installation.tenant(), installation.tenant("other")
    owners_client = make_client(owner, "admin")
    owned = fill(owner, owners_client)

    routes = [
        route
        for route in routes_of(owners_client.app)
        if not any(part in route.path for part in NOT_WALKED)
    ]
    # The other tenant's own writes come last, so that what it reads is not its own.
    routes.sort(key=lambda route: (route.method != "GET", not names_a_thing(route)))

    # Else a refusal below would prove nothing.
    closed_to_owner = [
        str(route)
        for route in routes
        if route.method == "GET"
        if not any(is_answer(reply) for reply in replies(owners_client, route, owned))
    ]
    assert closed_to_owner == []
    run_due_work(owner)
    rows_before, shop_before = rows_of(owner), shop_of(owner)

    others_clients = [make_client(other, "admin"), make_client(other, "admin", login=True)]
    faults = [
        f"{route}: {fault}"
        for route in routes
        for client in others_clients
        for reply in replies(client, route, owned)
        if (fault := fault_in(route, reply))
    ]
    run_due_work(other, may_fail=True)

    assert faults == []
    assert [name for name, rows in rows_of(owner).items() if rows != rows_before[name]] == []
    assert shop_of(owner) == shop_before


def is_answer(reply):
    """A redirect is one, unless to the sign-in page."""
    return not reply.is_error and not reply.headers.get("location", "").startswith("/login")


def fault_in(route, reply):
    if SECRET in reply.text.lower():
        return "shows the owner's data"
    if "invalid_request" in reply.text and not reply.is_success:
        return f"needs an entry in REQUESTS: {reply.text}"
    if names_a_thing(route) and (reply.is_redirect or (reply.is_success and reply.text.strip())):
        return f"answers for the owner's thing: {reply.text[:100]}"
    return None
