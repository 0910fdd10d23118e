"""The converter chain: a change becomes rows by passing through one converter for each aspect."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from typing import TypeAlias

from msgspec.structs import replace

from skuway.formats.cells import CLEAR
from skuway.formats.dates import Dates
from skuway.formats.magento_csv import (
    attributes,
    base,
    bundle,
    categories,
    configurable,
    custom_options,
    downloadable,
    fixed_taxes,
    grouped,
    links,
    media,
    sources,
    stock,
    tier_prices,
    websites,
)
from skuway.formats.magento_csv.columns import DETAILS
from skuway.formats.magento_csv.context import RowReading, Rows, Spelling
from skuway.formats.magento_csv.details import details_cell
from skuway.formats.magento_csv.plan import RowReader
from skuway.formats.naming import Naming
from skuway.formats.numbers import Numbers
from skuway.formats.options import DecimalMark
from skuway.product import limits
from skuway.product.change import ADMIN, Members, ProductChange, Value
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.structure import Structure

Converter: TypeAlias = Callable[[ProductChange, Rows, Structure], None]

ENTRY_POINT = "skuway.converters"

CONVERTERS: tuple[Converter, ...] = (
    base.convert,
    attributes.convert,
    stock.convert,
    sources.convert,
    categories.convert,
    websites.convert,
    links.convert,
    tier_prices.convert,
    fixed_taxes.convert,
    media.convert,
    configurable.convert,
    bundle.convert,
    custom_options.convert,
    grouped.convert,
    downloadable.convert,
)

_BUNDLE_DEFAULTS: dict[str, Value] = {
    **dict.fromkeys(("price_type", "sku_type", "weight_type", "shipment_type"), 0),
    "price_view": "Price Range",
}


@cache
def site_converters() -> tuple[Converter, ...]:
    """Return the converters of installed packages, in the order of their names."""
    found = sorted(entry_points(group=ENTRY_POINT), key=lambda entry: entry.name)
    return tuple(entry.load() for entry in found)


class Chain:
    def __init__(self, structure: Structure, last: tuple[Converter, ...] = ()) -> None:
        """`last` run after the details are settled, so what they write in a cell counts."""
        self._structure = structure
        self._last = last
        self._naming = Naming(structure)
        numbers, dates = Numbers(usual=DecimalMark.DOT), Dates(timezone=structure.timezone)
        self._spelling = Spelling(structure, numbers, dates)
        self._reader = RowReader(self._spelling)

    def rows(self, change: ProductChange, *, is_new: bool = False) -> list[dict[str, str]]:
        """Return the default row, and then one for each store view."""
        change = self._naming.named(change)
        shown = self._as_new(change) if is_new else change
        rows = self._converted(change, shown)
        for convert in self._last:
            try:
                convert(change, rows, self._structure)
            except Exception as error:
                cause = Message(
                    "The site's converter %(convert)s failed: %(error)s.",
                    convert=f"{convert!r}",
                    error=f"{error!r}",
                )
                return self._refusal(change, Problem("converter_failed", cause))

        if (
            max(max(map(len, row.values()), default=0) for row in rows.values())
            > limits.CELL_CHARACTERS
        ):
            cause = Message(
                "A value is longer than %(cell_characters)s characters.",
                cell_characters=f"{limits.CELL_CHARACTERS:,}",
            )
            return self._refusal(change, Problem("too_long", cause, Message("Shorten it.")))
        return list(rows.values())

    def _converted(self, change: ProductChange, shown: ProductChange) -> Rows:
        """The cells hold `shown`, and with the details they read as `change`."""
        rows: Rows = {}
        for convert in CONVERTERS:
            convert(shown, rows, self._structure)
        _repeat_url_key(rows)
        rows[ADMIN][DETAILS] = details_cell(change, self._read_back(change.sku, rows))
        return rows

    def _read_back(self, sku: str, rows: Rows) -> ProductChange:
        change = ProductChange(sku.strip())
        for store, row in rows.items():
            reading = RowReading(change, self._spelling, None, store, store != ADMIN)
            self._reader.read(self._reader.plan(tuple(row)), list(row.values()), reading)
        return change

    def _refusal(self, change: ProductChange, problem: Problem) -> list[dict[str, str]]:
        """One product's fault must not make the whole file unreadable."""
        sku = change.sku[: 2 * limits.SKU_CHARACTERS]
        problem = replace(problem, sku=sku, origin=change.origin)
        refused = ProductChange(sku, problems=[problem])
        return list(self._converted(refused, refused).values())

    def _as_new(self, change: ProductChange) -> ProductChange:
        """Spell out what REST takes for granted of a new product, and Magento's importer needs."""
        defaults = change.values.get(ADMIN) or next(iter(change.values.values()), {})
        if change.type_id == "bundle":
            defaults = _BUNDLE_DEFAULTS | defaults
        # Magento wants a new downloadable's links on each row, and then makes them for each row.
        views = {} if change.type_id == "downloadable" else change.values
        websites = change.websites or Members(
            list(map(self._naming.website, change.websites_if_new))
        )
        return replace(
            change,
            type_id=change.type_id or "simple",
            attribute_set=change.attribute_set
            or self._naming.attribute_set(self._structure.default_attribute_set_id),
            values=views | {ADMIN: defaults},
            websites=websites,
        )


def _repeat_url_key(rows: Rows) -> None:
    """Given a new product's row without a name or a URL key, Magento stops its whole import."""
    if (url_key := rows[ADMIN].get("url_key")) and url_key != CLEAR:
        for row in rows.values():
            if not row.get("name"):
                row.setdefault("url_key", url_key)
