"""What must be true, judged without any of Skuway's code.

The model knows the changes that were sent. It reads the shop by plain SQL, the exchange
from the server's disk, and Skuway's claims through its HTTP API.
"""

import csv
from collections import Counter, defaultdict

from tests.faults.traffic import RECENT

COMPLETE, FAILED, OPEN = 1, 3, 4


def _value(table, code):
    return f"""(
        SELECT value + 0 FROM shop.catalog_product_entity_{table}
        JOIN shop.eav_attribute USING (attribute_id)
        WHERE attribute_code = '{code}' AND store_id = 0 AND entity_id = e.entity_id
    )"""


# One statement, so one moment.
_SHOP = f"""
    SELECT sku, entity_id,
        {_value("decimal", "price")}, {_value("varchar", "meta_title")},
        {_value("text", "description")},
        {_value("decimal", "weight")}, {_value("varchar", "meta_description")},
        (SELECT qty FROM shop.cataloginventory_stock_item WHERE product_id = e.entity_id),
        (SELECT quantity FROM shop.inventory_source_item s WHERE s.sku = e.sku),
        (SELECT COUNT(*) FROM shop.catalog_product_website WHERE product_id = e.entity_id),
        (SELECT COUNT(*) FROM shop.url_rewrite u
            WHERE entity_type = 'product' AND u.entity_id = e.entity_id)
    FROM shop.catalog_product_entity e
"""


class Violation(AssertionError):
    """A promise was broken."""


def require(condition, message):
    if not condition:
        raise Violation(message)


class Model:
    def __init__(self, world, traffic):
        self._world = world
        self._traffic = traffic
        self._stamps = {}
        """By SKU and channel, the stamp that the shop held when it was last read."""
        self._ids = {}
        self._answered = set()
        self._checked = 0

    def check_now(self, process):
        """Check what must hold at any moment, in the middle of a fault too."""
        claims = [*self._claims_of_hub(process), *self._claims_of_bulks(process)]
        try:
            self._read_shop()
        except self._world.shop.errors:
            return
        for sku, channel, stamp in claims:
            held = self._stamps.get((sku, channel), 0)
            require(held >= stamp, f"{sku} was called live with {stamp}; the shop holds {held}")

    def files_on_their_way(self):
        root = self._world.ftp.root
        patterns = ("pending/[!.]*", "processing/[!.]*", "complete/updated_*")
        sides = (self._world.logidav, self._world.menzzo)
        paths = (path for side in sides for pattern in patterns for path in side.glob(pattern))
        return sorted(str(path.relative_to(root)) for path in paths)

    def unfinished(self):
        jobs = self._jobs("queued", "running", "waiting", "held")
        unsettled = self._get("/api/products", filter="publication!=live")["products"]
        return [
            *self.files_on_their_way(),
            *(f"job {job['id']}: {job['title']}" for job in jobs),
            *(f"{product['sku']} is {product['publication']}" for product in unsettled),
        ]

    def check_at_rest(self):
        """Check what must hold once the faults have ended and the work is done."""
        self._read_shop()
        failed = [*self._world.ftp.root.glob("**/failed/*"), *self._jobs("failed", "cancelled")]
        require(not failed, f"These failed: {failed}")
        self._check_last_values()

        changes = self._traffic.changes[self._checked :]
        self._checked += len(changes)
        accepted = [change for change in changes if change.receipt]
        self._check_bulk_receipts([one for one in accepted if one.channel == "bulk"])
        self._check_hub_receipts([one for one in accepted if one.channel != "bulk"])
        self._check_files([one for one in accepted if one.channel == "file"])

    def _read_shop(self):
        rows = self._world.shop.run(_SHOP)
        doubled = [sku for sku, count in Counter(row[0] for row in rows).items() if count > 1]
        require(not doubled, f"The shop has these twice: {doubled}")

        for row in rows:
            sku, id_, price, title, text, weight, summary, qty, source, websites, urls = row
            channel = sku.partition("-")[0].lower()
            require(channel != "bad", f"{sku} is in the shop")
            together = {price, title, text, *((qty, source) if channel == "bulk" else ())}
            is_whole = len(together) == 1 and price and weight == summary
            require(is_whole and (websites, urls) == (1, 2), f"Half written: {row}")
            require(self._ids.setdefault(sku, id_) == id_, f"{sku} has got another id")

            for key, stamp in {(sku, channel): price, (sku, "edit"): weight or 0}.items():
                before, self._stamps[key] = self._stamps.get(key, 0), int(stamp)
                require(stamp >= before, f"{key} went back from {before} to {int(stamp)}")

    def _claims_of_hub(self, process):
        query = {"sort": "-sku", "columns": "price,weight", "limit": 2 * RECENT}
        page = self._world.ask(process, "GET", "/api/products", params=query)
        if page and page["products"]:
            self._traffic.in_hub = sorted(product["sku"] for product in page["products"])
        for product in page["products"] if page else ():
            if product["publication"] == "live":
                yield product["sku"], "file", float(product["values"]["price"])
                yield product["sku"], "edit", float(product["values"].get("weight", 0))

    def _claims_of_bulks(self, process):
        bulks = [one for one in self._traffic.changes if one.channel == "bulk" and one.receipt]
        for change in [one for one in bulks if one.stamp not in self._answered][:3]:
            if reply := self._world.ask(process, "GET", f"/rest/V1/bulk/{change.receipt}/status"):
                statuses = [operation["status"] for operation in reply["operations_list"]]
                if OPEN not in statuses:
                    self._answered.add(change.stamp)
                for sku, status in zip(change.skus, statuses, strict=False):
                    if status == COMPLETE:
                        yield sku, "bulk", change.stamp

    def _check_last_values(self):
        allowed = defaultdict(lambda: {0})
        for change in sorted(self._traffic.changes, key=lambda change: change.stamp):
            for sku in change.skus:
                earlier = set() if change.receipt else allowed[sku, change.channel]
                allowed[sku, change.channel] = earlier | {change.stamp}

        for key in allowed.keys() | self._stamps.keys():
            held = self._stamps.get(key, 0)
            require(held in allowed[key], f"{key} holds {held}, not the last: {allowed[key]}")

    def _check_bulk_receipts(self, changes):
        for change in changes:
            operations = self._get(f"/rest/V1/bulk/{change.receipt}/status")["operations_list"]
            expected = [COMPLETE] * len(change.skus) + [FAILED] * bool(change.bad_sku)
            statuses = [operation["status"] for operation in operations]
            require(statuses == expected, f"{change} was answered with {operations}")

    def _check_hub_receipts(self, changes):
        """A change makes one version. That, or a later one that carries it, gets one receipt."""
        rows = [row for path in self._world.logidav.glob("finished/[!.]*") for row in _rows(path)]
        counts = Counter((row["sku"], int(row["version"])) for row in rows)
        require(max(counts.values(), default=1) == 1, f"Two receipts: {counts.most_common(1)}")
        for row in rows:
            is_ours = row["result"] == "superseded" and not row["magento_id"]
            require(is_ours or row["magento_id"] == str(self._ids[row["sku"]]), f"Wrong id: {row}")

        for sku in {sku for change in changes for sku in change.skus}:
            trace = self._get(f"/api/product-trace/{sku}")
            require((sku, trace["version"]) in counts, f"{sku} has no receipt for its last version")
            saved = [step for step in trace["steps"] if step["stage"] == "saved"]
            versions = Counter(step.get("file") or step.get("job_id") for step in saved)
            for change in changes:
                if sku in change.skus:
                    count = versions[change.receipt]
                    require(count == 1, f"{change} made {count} versions of {sku}")

    def _check_files(self, changes):
        complete = self._world.logidav / "complete"
        for change in changes:
            require((complete / change.receipt).exists(), f"{change} is not in complete")
            if change.bad_sku:
                refused = [row["sku"] for row in _rows(complete / f"{change.receipt}.report.csv")]
                require(refused == [change.bad_sku], f"The report of {change} names {refused}")

    def _jobs(self, *states):
        return self._get("/api/jobs", state=states)

    def _get(self, path, **query):
        answer = self._world.ask(self._world.processes[0], "GET", path, params=query)
        require(answer is not None, f"No answer to {path}, and no fault explains it")
        return answer


def _rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
