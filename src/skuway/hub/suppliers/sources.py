"""Spreadsheets as sources of the intake: Magento's own form, and each supplier's."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from skuway.formats.inputs import ProductFile, open_input
from skuway.formats.options import ReadOptions
from skuway.formats.supplier.layout import Layout
from skuway.formats.supplier.reading import SupplierFile
from skuway.formats.table import Table
from skuway.hub.intake.sources import Contents, Source, source_provider
from skuway.hub.mapping.translation import Translator
from skuway.hub.suppliers.store import MAGENTO, list_suppliers
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.structure import Structure
from skuway.runtime.installation import Tenant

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
        cause = "This file holds attribute sets, attributes or categories, and no products."
        remedy = "Load it into the shop with `skuway import`."
        raise Unreadable(Problem("not_products", cause, remedy, origin=Origin(name)))
    return _contents(file, translator.structure)


def _read_supplier_file(layout: Layout, path: Path, name: str, translator: Translator) -> Contents:
    return _contents(SupplierFile(path, name, layout), translator.structure)


def _contents(file: "ProductFile | SupplierFile", structure: Structure) -> Contents:
    return Contents(file.count, partial(file.changes, structure), file.warnings(structure))
