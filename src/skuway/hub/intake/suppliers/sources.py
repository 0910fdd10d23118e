"""Files as sources of the intake: Magento's own form, and each supplier's."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from skuway.formats.inputs import open_input
from skuway.formats.options import ReadOptions
from skuway.formats.supplier.layout import Layout
from skuway.formats.supplier.reading import SupplierFile
from skuway.formats.table import Table
from skuway.hub.intake.contents import Contents
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.sources import Source, source_provider
from skuway.hub.intake.suppliers.store import MAGENTO, list_suppliers
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.runtime.storage.installation import Tenant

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

    structure = translator.structure
    changes = partial(file.changes, structure)
    return Contents(file.count, changes, file.warnings(structure), write_refused=file.write_refused)


def _read_supplier_file(layout: Layout, path: Path, name: str, translator: Translator) -> Contents:
    file = SupplierFile(path, name, layout, translator.structure)
    return Contents(
        file.count,
        file.changes,
        file.warnings(),
        write_refused=file.write_refused,
        is_correction=file.holds_refused_rows,
    )
