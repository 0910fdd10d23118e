"""Someone who edits, sells and deletes in Magento's tables while everything else flows."""

import itertools
import random
from contextlib import closing, suppress

import pymysql

from tests.faults.traffic import RECENT
from tests.support.plain_shop import PlainShop
from tests.support.shop_staff import Staff

_SALE_CATEGORY = 7
_RECENT_PRODUCTS = f"""
    SELECT sku, qty FROM catalog_product_entity
    JOIN cataloginventory_stock_item ON product_id = entity_id
    WHERE sku LIKE ? ORDER BY sku DESC LIMIT {RECENT}
"""


class Shopkeeper:
    """What took effect is in the shop's write log, so an act that a fault stops is just lost."""

    def __init__(self, world, seed, only_sells=False):
        self._only_sells = only_sells
        self._world = world
        self._random = random.Random(f"{seed} shopkeeper")
        self._numbers = itertools.count(1)

    def act(self):
        """Do one thing to one of the products that files are changing."""
        acts = {self.sell: 8, self.edit: 5, self.put_on_sale: 1, self.delete: 1}
        [act] = self._random.choices(list(acts), list(acts.values()))
        self.do(self.sell if self._only_sells else act, count=1)

    def do(self, act, count=RECENT):
        errors = (*self._world.shop.errors, pymysql.IntegrityError)
        with suppress(*errors), closing(PlainShop(self._world.shop.url)) as shop:
            shop.run("SET @is_shopkeeper = 1")
            recent = shop.run(_RECENT_PRODUCTS, "FILE-%")
            for sku, qty in self._random.sample(recent, min(count, len(recent))):
                act(Staff(shop), sku, int(qty))

    def sell(self, staff, sku, qty):
        if qty:
            staff.ship(sku, self._random.choice([1, qty]))

    def edit(self, staff, sku, _):
        """Files repeat the name, renew the short description, and never name the other two."""
        text = f"By the shopkeeper {next(self._numbers)}"
        values = dict.fromkeys(["name", "short_description", "designer"], text)
        values["status"] = self._random.choice([1, 2])
        staff.edit(sku, **dict(self._random.sample(sorted(values.items()), 2)))

    def rename(self, staff, sku, _):
        staff.edit(sku, name=f"By the shopkeeper {next(self._numbers)}")

    def put_on_sale(self, staff, sku, _):
        staff.add_to_category(sku, _SALE_CATEGORY)

    def delete(self, staff, sku, _):
        staff.delete(sku)
