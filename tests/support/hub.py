"""An installation seen from outside: files put on its exchange, and what its shop holds."""

import csv
import json
from pathlib import Path

import pytest

LOGIDAV = "meduse/connectors/logidav/new-product"
MENZZO = "meduse/connectors/menzzo/export"
SHOP_RECEIPTS = "finished/updated_[!j]*"
"""Without `updated_job-…`, whose rows sent nothing to the shop."""


def sofa(sku="A", attributes=None, **members):
    """A whole Logidav product."""
    whole = {"name": f"Sofa {sku}", "price": 100, "websiteIds": [1], "categories": [3]}
    return only(sku, attributes, **whole | members)


def only(sku="A", attributes=None, **members):
    """A Logidav product with no member but those given."""
    listed = [{"attribute_code": code, "value": one} for code, one in (attributes or {}).items()]
    return {"sku": sku, "customAttributes": listed, **members}


def logidav_file(*products, **members):
    whole = {"attribute_set_id": 9, "new_product_id": "DELIVERY-1", "products": products}
    return json.dumps(whole | members, ensure_ascii=False).encode()


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Site:
    def __init__(self, installation, root=None):
        self.installation = installation
        self.tenant = installation.tenant()
        root = Path(root or self.tenant.settings.exchange)
        self.logidav, self.menzzo = root / LOGIDAV, root / MENZZO

    def put(self, name, content, folder=None):
        path = (folder or self.logidav / "pending") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def send(self, *products, name="sofas.json", **members):
        """Put a supplier file in pending, and run one heartbeat."""
        self.put(name, logidav_file(*products, **members))
        return self.beat()

    def beat(self, *scans, may_fail=False):
        """Run a heartbeat, of the named scans alone if there are any."""
        from skuway.runtime.jobs.heartbeat import run_heartbeat
        from skuway.runtime.jobs.scans import SCANS

        report = run_heartbeat(self.installation, [SCANS[name] for name in scans] or None)
        if not may_fail:
            assert [job.reason for job in report.ended if job.state == "failed"] == []
            assert report.failed_scans == []
        return report

    def edit(self, sku="A", **given):
        from skuway.hub.catalog.records import Cause, Kind
        from skuway.hub.catalog.writing import Catalog
        from tests.support import loading

        changes = [loading.change(sku, **given)]
        (saved,) = Catalog(self.tenant).save(changes, Cause(Kind.EDIT, "anna"))
        assert saved.result != "refused", saved.problems

    def export(self):
        """Export what is due, and take the file out of pending. Return its name and content."""
        self.beat("export")
        (path,) = (self.menzzo / "pending").iterdir()
        content = path.read_bytes()
        path.unlink()
        return path.name, content

    def product(self, sku="A"):
        from skuway.hub.catalog.rows import get_product

        return get_product(self.tenant, sku)

    def in_shop(self, sku="A"):
        """The product as the shop's reader gives it, or None."""
        from skuway.magento.database.shop import open_shop
        from skuway.magento.reader import read_products
        from skuway.magento.structure.reading import read_structure

        with open_shop(self.tenant.shop_url) as shop:
            return next(read_products(shop, read_structure(shop), [sku]), None)

    def value(self, code, sku="A", store="admin"):
        return self.in_shop(sku).change.values.get(store, {}).get(code)

    def sql(self, statement, *parameters):
        from skuway.magento.database.shop import open_shop
        from tests.support import loading

        with open_shop(self.tenant.shop_url) as shop:
            return loading.rows(shop, statement, *parameters)

    def files(self, folder):
        return sorted(path.name for path in folder.glob("*"))

    def stranded(self):
        """The files in every pending, processing and failed, and feedback that nobody read."""
        stages = ("pending", "processing", "failed")
        folders = [side / stage for side in (self.logidav, self.menzzo) for stage in stages]
        unread = [path.name for path in self.menzzo.glob("complete/updated_*")]
        return [name for folder in folders for name in self.files(folder)] + unread

    def receipts(self):
        paths = sorted(self.logidav.glob(SHOP_RECEIPTS), key=lambda path: path.stat().st_mtime_ns)
        return [row for path in paths for row in read_csv(path)]

    def report(self, name="sofas.json", stage="complete"):
        return read_csv(self.logidav / stage / f"{name}.report.csv")


@pytest.fixture
def make_site(make_installation):
    def make(toml="", *, exchange=None, database=None):
        toml = f'exchange = "{exchange.url}"\n{toml}' if exchange else toml
        return Site(make_installation(toml, database=database), exchange and exchange.root)

    return make


@pytest.fixture
def site(make_site):
    """A folder as the exchange, and the sandbox as the shop."""
    return make_site()
