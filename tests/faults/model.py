"""What must be true, judged without any of Skuway's code.

The model knows the changes that were sent. It reads the shop by plain SQL, the exchange
from the server's disk, and Skuway's claims through its HTTP API.
"""

import csv
from collections import Counter, defaultdict

from tests.faults.sharing_model import check_last_count, check_writes, last_deletion
from tests.faults.traffic import RECENT
from tests.faults.violation import require
from tests.faults.write_log import PRODUCT, read_write_log
from tests.support.hub import SHOP_RECEIPTS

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

_DELETED = f"""
    SELECT created.value FROM test.write_log created JOIN test.write_log deleted USING (product_id)
    WHERE created.field = '{PRODUCT}' AND created.value IS NOT NULL
        AND deleted.field = '{PRODUCT}' AND deleted.value IS NULL
"""

_NAMES_AND_QUANTITIES = """
    SELECT sku, value, qty FROM shop.catalog_product_entity
    JOIN shop.catalog_product_entity_varchar USING (entity_id)
    JOIN shop.eav_attribute USING (attribute_id)
    JOIN shop.cataloginventory_stock_item ON product_id = entity_id
    WHERE attribute_code = 'name'
"""


class Model:
    def __init__(self, world, traffic):
        self._world = world
        self._traffic = traffic
        self._stamps = {}
        """By SKU and channel, the stamp that the shop held when it was last read."""
        self._ids = {}
        self._deleted = set()
        """The SKUs that the shopkeeper has deleted. A file may have made them again."""
        self._excused = set()
        """The failures and receipts that were there once a restore had settled."""
        self._restored = set()
        """The stamps of work from a backup. It may have run already, so its counts are left out."""
        self._is_restoring = False
        """Until the next rest, a file's texts may follow its price in a second line."""
        self._answered = set()
        self._checked = 0

    def check_now(self, process):
        """Check what must hold at any moment, in the middle of a fault too."""
        claims = []
        if process.installation is self._world.hub:
            claims += self._claims_of_hub(process)
        if process.installation is self._world.shop_side:
            claims += self._claims_of_bulks(process)
        try:
            self._read_shop()
        except self._world.shop.errors:
            return
        for sku, channel, stamp in claims:
            held = self._stamps.get((sku, channel), 0)
            is_true = held >= stamp or sku in self._deleted
            require(is_true, f"{sku} was called live with {stamp}; the shop holds {held}")

    def files_on_their_way(self):
        root = self._world.ftp.root
        patterns = ("pending/[!.]*", "processing/[!.]*", "complete/updated_*")
        sides = (self._world.logidav, self._world.menzzo)
        paths = (path for side in sides for pattern in patterns for path in side.glob(pattern))
        return sorted(str(path.relative_to(root)) for path in paths)

    def unfinished(self):
        jobs = self._jobs("queued", "running", "waiting", "held")
        work = [*self.files_on_their_way(), *(f"job {job['id']}: {job['title']}" for job in jobs)]
        return work or list(self._disagreements())

    def allow_for_restore(self):
        """What was unfinished since the last rest may be lost. None of it may go in twice."""
        self._is_restoring = True
        for change in self._traffic.changes[self._checked :]:
            change.receipt = None
            self._restored.add(change.stamp)
        self._excused |= {*self._failures(), *self._receipt_files()}

    def check_at_rest(self):
        """Check what must hold once the faults have ended and the work is done."""
        self._is_restoring = False
        self._read_shop()
        write_log = read_write_log(self._world.shop)
        check_writes(write_log, self._traffic.changes)
        failed = self._failures() - self._excused
        require(not failed, f"These failed: {failed}")
        self._check_last_values(write_log)

        changes = self._traffic.changes[self._checked :]
        self._checked += len(changes)
        accepted = [change for change in changes if change.receipt]
        self._check_bulk_receipts([one for one in accepted if one.channel == "bulk"])
        self._check_hub_receipts([one for one in accepted if one.channel != "bulk"], write_log)
        self._check_files([one for one in accepted if one.channel == "file"])

    def story_of(self, sku):
        """What the shop and the hub know of one product, for whoever reads a violation."""
        writes = read_write_log(self._world.shop)[sku]
        sent = [change for change in self._traffic.changes if sku in change.skus]
        lines = [
            *(f"sent {one.sent_at:.1f} {one.channel} {one.stamp} {one.receipt}" for one in sent),
            *(str(one) for one in writes if one.field in (PRODUCT, "price", "qty", "name")),
        ]
        if sku.startswith("FILE-"):
            lines += map(str, self._get(f"/api/product-trace/{sku}")["steps"])
        return "\n".join(lines)

    def _read_shop(self):
        rows = self._world.shop.run(_SHOP)
        self._deleted = {sku for (sku,) in self._world.shop.run(_DELETED)}
        doubled = [sku for sku, count in Counter(row[0] for row in rows).items() if count > 1]
        require(not doubled, f"The shop has these twice: {doubled}")

        for row in rows:
            sku, id_, price, title, text, weight, summary, qty, source, websites, urls = row
            channel = sku.partition("-")[0].lower()
            require(channel != "bad", f"{sku} is in the shop")
            has_count = channel == "bulk" and price not in self._restored
            may_lag = channel == "file" and self._is_restoring
            together = {title, text, *([] if may_lag else [price]), *([qty] if has_count else [])}
            is_whole = len(together) == 1 and price and (weight, qty) == (summary, source)
            require(is_whole and (websites, urls) == (1, 2), f"Half written: {row}")

            stamps = {(sku, channel): price}
            if sku not in self._deleted:
                require(self._ids.setdefault(sku, id_) == id_, f"{sku} has got another id")
                stamps[sku, "edit"] = weight or 0
            for key, stamp in stamps.items():
                before, self._stamps[key] = self._stamps.get(key, 0), int(stamp)
                require(stamp >= before, f"{key} went back from {before} to {int(stamp)}")

    def _claims_of_hub(self, process):
        query = {"search": "FILE-", "sort": "-sku", "columns": "price,weight", "limit": 2 * RECENT}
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

    def _disagreements(self):
        """The hub shows what the shop holds, and calls a product live if the shop has it."""
        in_shop = {
            sku: (name, qty) for sku, name, qty in self._world.shop.run(_NAMES_AND_QUANTITIES)
        }
        query = {"columns": "name,qty", "limit": 1000}
        while query.get("after", "") is not None:
            page = self._get("/api/products", **query)
            query["after"] = page["next"]
            for product in page["products"]:
                sku, values = product["sku"], product["values"]
                shown = (values.get("name"), values.get("qty"))
                if (product["publication"] == "live") != (sku in in_shop):
                    yield f"{sku} is {product['publication']}; the shop holds {in_shop.get(sku)}"
                elif shown != in_shop.get(sku, shown):
                    yield f"{sku} is shown with {shown}; the shop holds {in_shop[sku]}"

    def _check_last_values(self, write_log):
        allowed = defaultdict(lambda: {0})
        deleted_at = {sku: last_deletion(write_log[sku]) for sku in self._deleted}
        for change in sorted(self._traffic.changes, key=lambda change: change.stamp):
            for sku in change.skus:
                # A deletion that came after a file wins over it, however long the file took.
                is_due = change.receipt and change.sent_at > deleted_at.get(sku, 0)
                earlier = set() if is_due else allowed[sku, change.channel]
                allowed[sku, change.channel] = earlier | {change.stamp}

        for key in allowed.keys() | self._stamps.keys():
            sku, channel = key
            held = self._stamps.get(key, 0)
            if sku in self._deleted:
                if channel == "edit":
                    continue
                # It may have been deleted before anyone looked.
                held = max(float(one.value) for one in write_log[sku] if one.field == "price")
            require(held in allowed[key], f"{key} holds {held}, not the last: {allowed[key]}")
            if channel == "file" and held:
                check_last_count(sku, write_log[sku], min(allowed[key]))

    def _check_bulk_receipts(self, changes):
        for change in changes:
            path = f"/rest/V1/bulk/{change.receipt}/status"
            operations = self._get(path, self._world.shop_side)["operations_list"]
            expected = [COMPLETE] * len(change.skus) + [FAILED] * bool(change.bad_sku)
            statuses = [operation["status"] for operation in operations]
            require(statuses == expected, f"{change} was answered with {operations}")

    def _check_hub_receipts(self, changes, write_log):
        """A change makes one version. That, or a later one that carries it, gets one receipt."""
        rows = [row for path in self._receipt_files() - self._excused for row in _rows(path)]
        counts = Counter((row["sku"], int(row["version"])) for row in rows)
        require(max(counts.values(), default=1) == 1, f"Two receipts: {counts.most_common(1)}")
        for row in rows:
            ids = {str(write.product_id) for write in write_log[row["sku"]]}
            if row["result"] == "superseded" or row["sku"] in self._deleted:
                ids.add("")
            require(row["magento_id"] in ids, f"Wrong id: {row}")

        for sku in {sku for change in changes for sku in change.skus} - self._deleted:
            trace = self._get(f"/api/product-trace/{sku}")
            saved = [step for step in trace["steps"] if step["stage"] == "saved"]
            last = max(step["version"] for step in saved if step["kind"] in ("file", "edit"))
            has_receipt = any((sku, one) in counts for one in range(last, trace["version"] + 1))
            require(has_receipt, f"{sku} has no receipt for its last change")
            # A value that did not arrive before is sent again in a version of its own.
            stamped = (
                step
                for step in saved
                if step["result"] == "created" or {"price", "weight"} & {*step.get("fields", ())}
            )
            versions = Counter(step.get("file") or step.get("job_id") for step in stamped)
            for change in changes:
                if sku in change.skus:
                    count = versions[change.receipt]
                    require(count == 1, f"{change} made {count} versions of {sku}")

    def _check_files(self, changes):
        complete = self._world.logidav / "complete"
        for change in changes:
            require((complete / change.receipt).exists(), f"{change} is not in complete")
            if change.bad_sku:
                report = _rows(complete / f"{change.receipt}.report.csv")
                refused = [row["sku"] for row in report if row["level"] == "error"]
                require(refused == [change.bad_sku], f"The report of {change} names {refused}")

    def _receipt_files(self):
        return set(self._world.logidav.glob(SHOP_RECEIPTS))

    def _failures(self):
        jobs = self._jobs("failed", "cancelled")
        files = self._world.ftp.root.glob("**/failed/*")
        return {*files, *(f"job {job['id']}: {job['title']}: {job['reason']}" for job in jobs)}

    def _jobs(self, *states):
        lists = (self._get("/api/jobs", one, state=states) for one in self._world.installations)
        return [job for jobs in lists for job in jobs]

    def _get(self, path, installation=None, **query):
        process = (installation or self._world.hub).processes[0]
        answer = self._world.ask(process, "GET", path, params=query)
        require(answer is not None, f"No answer to {path}, and no fault explains it")
        return answer


def _rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
