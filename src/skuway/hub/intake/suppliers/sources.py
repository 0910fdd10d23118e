"""Spreadsheets as sources of the intake: Magento's own form, and each supplier's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import structs

from skuway.formats.inputs import ProductFile, open_input
from skuway.formats.options import ReadOptions
from skuway.formats.supplier.layout import Layout
from skuway.formats.supplier.reading import SupplierFile
from skuway.formats.table import Table
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.sources import Contents, Source, source_provider
from skuway.hub.intake.suppliers.store import MAGENTO, list_suppliers
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.structure import Structure
from skuway.runtime.storage.installation import Tenant

_VITAL_FIELDS = ("qty", "is_in_stock", "price")

QUIET_SECONDS = 30
"""A CSV file that stops at the end of a row looks whole, so it must lie untouched for a while."""


@source_provider
def spreadsheet_sources(tenant: Tenant) -> Iterator[Source]:
    yield Source(MAGENTO, _read_magento_file)
    for supplier in list_suppliers(tenant):
        folder = supplier.folder if supplier.uses_folder else None
        read = partial(_read_supplier_file, supplier.layout)
        yield Source(supplier.name, read, folder, QUIET_SECONDS)


def _read_magento_file(path: Path, name: str, translator: Translator) -> Contents:
    file = open_input(path, name, ReadOptions())
    if isinstance(file, Table):
        cause = Message(
            "This file holds attribute sets, attributes or categories, and no products."
        )
        remedy = Message("Load it into the shop with `skuway import`.")
        raise Unreadable(Problem("not_products", cause, remedy, origin=Origin(name)))
    return _contents(file, translator.structure)


def _read_supplier_file(layout: Layout, path: Path, name: str, translator: Translator) -> Contents:
    contents = _contents(SupplierFile(path, name, layout), translator.structure)
    return replace(contents, warnings=_with_vital_columns(layout, list(contents.warnings)))


def _with_vital_columns(layout: Layout, warnings: list[Problem]) -> list[Problem]:
    """A missing column is an error if stock or prices would go stale, or if it looks renamed."""
    is_renamed = any(one.code == "unmapped_column" for one in warnings)
    vital = {one.header for one in layout.columns if is_renamed or one.field in _VITAL_FIELDS}
    remedy = Message(
        "The other columns were taken in. Correct the mapping or the file, then retry."
    )
    return [
        structs.replace(one, remedy=remedy, warning=False)
        if one.code == "missing_column" and one.field in vital
        else one
        for one in warnings
    ]


def _contents(file: "ProductFile | SupplierFile", structure: Structure) -> Contents:
    return Contents(file.count, partial(file.changes, structure), file.warnings(structure))
