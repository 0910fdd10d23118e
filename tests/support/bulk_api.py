"""A tenant's Bulk API in this process, and short ways to call it and to look at its shop."""

import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

PRODUCTS = "/rest/all/async/bulk/V1/products"


def item(sku, **fields):
    """An item that changes these fields."""
    return {"product": {"sku": sku, **fields}}


def new_item(sku, **fields):
    """An item that can make a product."""
    return item(sku, **{"name": f"Name {sku}", "price": 10, "attribute_set_id": 9, **fields})


class BulkApi:
    def __init__(self, tenant, client):
        self.tenant = tenant
        self.client = client

    def send(self, *items, method="POST", path=PRODUCTS):
        reply = self.client.request(method, path, json=list(items))
        assert reply.status_code == 202, reply.text
        return reply.json()["bulk_uuid"]

    def write(self, *items, **route):
        """Send items, do all due work, and return their statuses."""
        uuid = self.send(*items, **route)
        self.beat()
        return self.statuses(uuid)

    def beat(self, *, may_fail=False):
        """Do the due jobs, and of the scans only that of the drop folder."""
        from skuway.importer.pipelines.drop_folder import take_dropped_files
        from skuway.runtime.jobs.heartbeat import run_heartbeat

        report = run_heartbeat(self.tenant.installation, [take_dropped_files])
        failures = [job.reason for job in report.ended if job.state == "failed"]
        assert may_fail or [*failures, *report.failed_scans] == []
        return report

    def attempt(self, job_id):
        """Give one job one attempt now, if its lane lets it, and return the job."""
        from skuway.runtime.jobs import control
        from skuway.runtime.jobs.attempts import attempt_job
        from skuway.runtime.jobs.records import get_job

        if get_job(self.tenant, job_id).state == "waiting":
            control.retry(self.tenant, job_id)
        attempt_job(self.tenant, job_id, "test", threading.Event())
        return get_job(self.tenant, job_id)

    @contextmanager
    def shop_away(self):
        """Put a folder in the place of the sandbox, which then cannot be opened."""
        self.skus()
        file = Path(self.tenant.shop_url.removeprefix("sqlite:///"))
        kept = file.rename(file.with_suffix(".away"))
        file.mkdir()
        yield
        file.rmdir()
        kept.rename(file)

    def operations(self, uuid, route="status"):
        return self.client.get(f"/rest/V1/bulk/{uuid}/{route}").json()["operations_list"]

    def statuses(self, uuid):
        return [operation["status"] for operation in self.operations(uuid)]

    def messages(self, uuid):
        return [operation["result_message"] for operation in self.operations(uuid)]

    def request(self, uuid):
        return self.client.get(f"/api/bulk-requests/{uuid}").json()["request"]

    def pipeline(self, pipeline_id):
        return self.client.get(f"/api/pipelines/{pipeline_id}").json()

    def steer(self, pipeline_id, command):
        reply = self.client.post(f"/api/pipelines/{pipeline_id}/{command}")
        assert reply.status_code == 200, reply.text
        return reply.json()

    def start(self, files, pipeline="import_catalog", mode="add-update"):
        """Upload files, given as texts by name, start their pipeline, and return its id."""
        parts = [("files", (name, text.encode())) for name, text in files.items()]
        form = {"pipeline": pipeline, "mode": mode}
        assert self.client.post("/api/pipeline-uploads", files=parts, data=form).status_code == 201
        return self.client.post("/api/pipelines", json={"name": pipeline}).json()["id"]

    def shop(self):
        from skuway.magento.database.shop import open_shop

        return open_shop(self.tenant.shop_url)

    def value(self, sku, code, store="admin"):
        from tests.support.loading import stored

        with self.shop() as shop:
            return stored(shop, sku, code).get(store)

    def skus(self):
        with self.shop() as shop, shop.connect() as connection:
            return sorted(
                row[0] for row in connection.rows("SELECT sku FROM {catalog_product_entity}")
            )


@pytest.fixture
def make_api(make_installation, make_client):
    """`make_api(toml, threshold=0)` sends every request through the pipeline."""

    def make(toml="", *, threshold=500, database=None):
        settings = f"bulk.threshold = {threshold}\n{toml}"
        tenant = make_installation(settings, database=database).tenant()
        return BulkApi(tenant, make_client(tenant))

    return make


@pytest.fixture
def api(make_api):
    return make_api()


@pytest.fixture(params=["direct", "pipeline"])
def either_way(request, make_api):
    """Run a test twice: under the threshold and over it."""
    return make_api(threshold=500 if request.param == "direct" else 0)
