"""Supplier files, grid edits and bulk requests, and the record of which were accepted.

Each change carries a stamp that counts up, in fields that lie in different tables of the
shop. So a product shows which change it holds, and whether it holds all of it.
"""

import itertools
import json
import random
import time
from dataclasses import dataclass, field

from tests.faults.world import BULK_THRESHOLD

RECENT = 25
"""Changes go to the newest few products, so that they often meet on one."""

_FIRST_STAMP = 10_000
"""As prices, stamps from here on are too close to each other for a guard to hold them."""


@dataclass
class Change:
    channel: str
    stamp: int
    skus: list[str]
    receipt: str | int | None
    """The file's name, the job's id or the bulk's uuid. None for a change that is in doubt."""
    bad_sku: str | None = None
    """One more product, the last, which must be refused."""
    sent_at: float = field(default_factory=time.time)


class Traffic:
    def __init__(self, world, seed):
        self.changes = []
        self.in_hub = []
        """The SKUs that the hub is known to have, which alone can be edited."""
        self._world = world
        self._random = {name: random.Random(f"{seed} {name}") for name in ("file", "edit", "bulk")}
        self._skus = {"file": [], "bulk": []}
        self._stamps = itertools.count(_FIRST_STAMP)

    def send_file(self, skus=None):
        chance, stamp = self._random["file"], next(self._stamps)
        skus, bad_sku = (skus, None) if skus else self._choose("file", chance.randint(2, 8), stamp)
        products = [_supplier_product(sku, stamp) for sku in skus]
        if bad_sku:
            products.append(_supplier_product(bad_sku, stamp) | {"price": "ask us"})
        content = json.dumps({"attribute_set_id": 9, "products": products}).encode()

        name = f"delivery-{stamp:07}.json"
        self.changes.append(Change("file", stamp, skus, name, bad_sku))
        # A slow upload, straight to its final name.
        with (self._world.logidav / "pending" / name).open("wb", buffering=0) as file:
            file.write(content[:100])
            time.sleep(chance.choice([0, 0, 0.2]))
            file.write(content[100:])

    def send_edit(self):
        chance, stamp = self._random["edit"], next(self._stamps)
        if skus := sorted(set(chance.choices(self.in_hub[-RECENT:], k=3) if self.in_hub else ())):
            values = {"weight": stamp, "meta_description": str(stamp)}
            body = {"products": [{"sku": sku, "values": values} for sku in skus]}
            answer = self._post("edit", "/api/bulk-update-products-excel", body)
            self.changes.append(Change("edit", stamp, skus, answer and answer["job_id"]))

    def send_bulk(self, is_large=None):
        chance, stamp = self._random["bulk"], next(self._stamps)
        is_large = chance.random() < 0.4 if is_large is None else is_large
        skus, bad_sku = self._choose("bulk", BULK_THRESHOLD * 2 if is_large else 2, stamp)
        products = [_rest_product(sku, stamp) for sku in skus]
        if bad_sku:
            products.append(_rest_product(bad_sku, stamp) | {"attribute_set_id": 999})

        body = [{"product": product} for product in products]
        answer = self._post("bulk", "/rest/all/async/bulk/V1/products", body)
        self.changes.append(Change("bulk", stamp, skus, answer and answer["bulk_uuid"], bad_sku))

    def _choose(self, channel, count, stamp):
        """Return products of which at least one is new, and now and then a bad one."""
        chance, known = self._random[channel], self._skus[channel]
        skus = chance.sample(known[-RECENT:], min(count - 1, len(known)))
        while len(skus) < count:
            known.append(f"{channel.upper()}-{len(known):05}")
            skus.append(known[-1])
        return skus, f"BAD-{stamp}" if chance.random() < 0.2 else None

    def _post(self, channel, path, body):
        half = self._world.shop_side if channel == "bulk" else self._world.hub
        process = self._random[channel].choice(half.processes)
        answer = self._world.ask(process, "POST", path, json=body)
        if answer is None:
            # Let a commit that is still on the wire arrive before the next change does.
            time.sleep(0.3)
        return answer


def _supplier_product(sku, stamp):
    codes = ("meta_title", "description", "short_description")
    return {
        "sku": sku,
        "name": "Sofa",
        "price": stamp,
        "customAttributes": [{"attribute_code": code, "value": str(stamp)} for code in codes],
        "stock": {"qty": stamp, "is_in_stock": True},
        "websiteIds": [1],
        "categories": [{"category_id": 3}],
    }


def _rest_product(sku, stamp):
    extension = {"website_ids": [1], "stock_item": {"qty": stamp, "is_in_stock": True}}
    return {
        "sku": sku,
        "name": sku,
        "attribute_set_id": 9,
        "type_id": "simple",
        "price": stamp,
        "custom_attributes": {"meta_title": str(stamp), "description": str(stamp)},
        "extension_attributes": extension,
    }
