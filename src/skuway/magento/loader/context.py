"""What all the batches of a run share."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import count

from skuway.magento.database.shop import Shop
from skuway.magento.loader.draft import Entity
from skuway.magento.loader.options import LoadOptions
from skuway.magento.salability import read_inventory
from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.reading.config import read_config
from skuway.product import limits, values
from skuway.product.change import Value
from skuway.product.structure import Structure

_BEYOND_THREE_BYTES = re.compile("[\ud800-\udfff\U00010000-\U0010ffff]")


class Imagined:
    """What a dry run would have written, as far as its later changes depend on it."""

    def __init__(self) -> None:
        self.ids: Iterator[int] = count(-1, -1)
        self.entities: dict[str, Entity | None] = {}
        """By key. None is a deleted product."""
        self.paths: dict[tuple[int, str], str | None] = {}
        """The SKU at each store view's path. None is a path that was given up."""


class Context:
    def __init__(self, shop: Shop, options: LoadOptions) -> None:
        self.shop = shop
        self.options = options
        self.config = read_config(shop)
        self.structure: Structure = options.structure or read_structure(shop, self.config)
        """Replaced when the run adds categories or options."""
        self.inventory = read_inventory(shop, self.structure, self.config)
        self.imagined = Imagined()
        self.refused_keys: set[str] = set()
        """The `shop_key` of each product that this run has refused."""

    def text(
        self, table: str, field: str, value: Value, longest: int = limits.VARCHAR_CHARACTERS
    ) -> str:
        """Return a value as text that `table` can hold, or raise Refused."""
        text = values.text(field, value, longest)
        # In UTF-16, only such characters take other than two bytes. Encoding is the faster test.
        is_plain = text.isascii() or len(text.encode("utf-16-le", "ignore")) == 2 * len(text)
        found = None if is_plain else _BEYOND_THREE_BYTES.search(text)
        if found and (found[0] <= "\udfff" or table not in self._four_byte_tables):
            raise values.refusal(
                "unsupported_character",
                field,
                f"The shop's database cannot hold {values.shown(found[0])}"
                f" (U+{ord(found[0]):04X}).",
                "Remove that character.",
            )
        return text

    @cached_property
    def _four_byte_tables(self) -> frozenset[str]:
        # The sandbox imitates Magento 2.4.7, whose columns are utf8mb3.
        if self.shop.is_sandbox:
            return frozenset()

        with self.shop.connect() as connection:
            rows = connection.rows(
                "SELECT table_name FROM information_schema.columns WHERE table_schema = DATABASE()"
                " AND character_set_name = 'utf8mb4'"
                " AND column_name IN ('value', 'sku', 'title', 'label')"
            )
        return frozenset(name.removeprefix(self.shop.table_prefix) for (name,) in rows)
