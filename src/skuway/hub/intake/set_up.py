"""Setting a supplier up on a sample: a first guess, and what its first rows would become."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skuway.formats.availability import least_quantity, says_in_stock
from skuway.formats.magento_csv.columns import ATTRIBUTE_SET
from skuway.formats.supplier.layout import LISTS, Layout
from skuway.formats.supplier.reading import SupplierFile
from skuway.formats.supplier.vocabulary import Vocabulary
from skuway.formats.table import column_name
from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.structure import current_structure
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.intake.contents import Contents
from skuway.hub.intake.feeds.jobs import last_deliveries
from skuway.hub.intake.guards.renaming import renamings
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.matching import Matching
from skuway.hub.intake.suppliers.rules import Only
from skuway.hub.intake.suppliers.store import Sample, Supplier, add_columns, check_supplier
from skuway.hub.intake.taking import Taker
from skuway.hub.receipts.foretelling import foretell
from skuway.hub.receipts.records import Status
from skuway.product.change import ADMIN, ProductChange, sku_key
from skuway.product.fields import FieldChange, flatten
from skuway.product.message import Message
from skuway.product.outcome import Difference, Result
from skuway.product.problem import NotFound, Origin, Problem
from skuway.product.structure import Structure
from skuway.product.wording import Wording
from skuway.runtime.jobs.records import list_files
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

FIRST_ROWS = 10

_FIGURES = ("price", "cost", "stock.qty")


class TriedRow(Struct):
    origin: Origin | None
    sku: str
    """That of the product which the row has found, or else the row's own."""
    name: str
    result: Result | None = None
    """None for a row that is passed over."""
    status: Status | None = None
    not_for_sale: list[str] = []
    differences: list[Difference] = []
    kept: list[Difference] = []
    """Those of the product's price, cost and quantity that stay as they are."""
    problems: list[Problem] = []


class Tried(Struct):
    rows: list[TriedRow]
    problems: list[Problem]
    """Those of the file as a whole."""


def sample_of(tenant: Tenant, supplier: Supplier) -> Sample | None:
    """Return the file that it was set up with, or once that has expired, its last delivery."""
    with suppress(FileNotFoundError):
        if supplier.sample and tenant.files.size(supplier.sample.digest):
            return supplier.sample
    for job in last_deliveries(tenant, supplier.name):
        for file in list_files(tenant, job.id):
            if job.title.endswith(file.name):
                return Sample(file.digest, file.name)
    return None


def guess_mapping(
    tenant: Tenant, supplier: Supplier, sample: Sample, *, keeps_others: bool
) -> None:
    """Give a mapping the sample's columns. Those that it knows keep their fields."""
    layout, fresh = supplier.layout, Supplier(supplier.name, replace(supplier.layout, columns=[]))
    is_first = not layout.columns
    with sample_file(tenant, sample) as path:
        add_columns(
            tenant, fresh, path, sample.name, may_choose_preset=is_first and not layout.preset
        )

    found = {column_name(column.header): column for column in fresh.layout.columns}
    known = {column_name(column.header) for column in layout.columns}
    layout.columns = [
        replace(one, example=found.get(column_name(one.header), one).example)
        for one in layout.columns
        if keeps_others or column_name(one.header) in found
    ]
    for column in (one for name, one in found.items() if name not in known):
        is_taken = column.field and column.field not in LISTS and layout.gives(column.field)
        layout.columns.append(replace(column, field=None) if is_taken else column)
    layout.preset, layout.records = fresh.layout.preset, fresh.layout.records
    if is_first:
        _guess_purpose(supplier, current_structure(tenant))
        _read_stock_words(layout)


def try_first_rows(tenant: Tenant, supplier: Supplier, sample: Sample) -> Tried:
    """Take them through the intake as a dry run, under a mapping that need not be saved."""
    check_supplier(tenant, supplier)
    catalog, at = Catalog(tenant), now()
    with sample_file(tenant, sample) as path, ShopView(catalog) as view:
        file = SupplierFile(path, sample.name, supplier.layout, catalog.structure, FIRST_ROWS)
        contents = Contents(file.count, file.changes)
        changes = list(Matching(catalog, supplier, contents, sample.name, at).changes())
        translator = Translator(tenant, supplier.name, catalog.structure)
        taker = Taker(view, translator, supplier.name, Cause(Kind.FILE, ""), at, supplier)

        results = {(saved.origin, sku_key(saved.sku)): saved for saved in taker.dry_run(changes)}
        renamed = list(renamings(view, supplier, at, changes))
        problems = [one for one in file.warnings() if one.code != "filtered"]

    wording, rows = Wording(catalog.structure), []
    for change in changes:
        row = TriedRow(change.origin, change.sku, _name(change))
        if saved := results.get((change.origin, sku_key(change.sku))):
            _fill(row, saved, catalog, wording)
            row.problems = [*(one for one in renamed if one.sku == change.sku), *row.problems]
        rows.append(row)
    return Tried(rows, problems)


@contextmanager
def sample_file(tenant: Tenant, sample: Sample) -> Iterator[Path]:
    sample_size(tenant, sample)
    with tenant.files.local_copy(sample.digest, sample.name) as path:
        yield path


def sample_size(tenant: Tenant, sample: Sample) -> int:
    try:
        return tenant.files.size(sample.digest)
    except FileNotFoundError:
        cause, remedy = Message("The sample file has expired."), Message("Give it again.")
        raise NotFound(Problem("unknown_sample", cause, remedy)) from None


def _fill(row: TriedRow, saved: Saved, catalog: Catalog, wording: Wording) -> None:
    foretold = foretell(saved, catalog.completeness)
    row.result, row.status, row.not_for_sale = (
        foretold.result,
        foretold.status,
        foretold.not_for_sale,
    )
    row.problems = foretold.problems
    if foretold.status is not Status.REFUSED:
        row.differences = wording.differences(saved.changes)
        now = flatten(saved.product.document) if saved.product else {}
        same = [one for one in _FIGURES if one not in saved.after and now.get(one) is not None]
        row.kept = wording.differences(FieldChange(one, now[one], now[one]) for one in same)
        row.name = (saved.product and _name(saved.product.document)) or row.name


def _name(product: ProductChange) -> str:
    return str(product.values.get(ADMIN, {}).get("name") or "")


def _guess_purpose(supplier: Supplier, structure: Structure) -> None:
    """A file with names is a catalog. One without can only update, by barcode if it has one."""
    layout = supplier.layout
    if layout.preset or layout.gives("name"):
        for field, value in _placement(layout, structure).items():
            if not layout.gives(field):
                layout.fixed.setdefault(field, value)
    elif (barcode := Vocabulary(structure).barcode) and layout.gives(barcode):
        layout.match_by, supplier.rules.only = barcode, Only.UPDATE


def _read_stock_words(layout: Layout) -> None:
    """A count such as `>10` or `en stock` takes a formula."""
    for column in (one for one in layout.columns if one.field == "qty"):
        text = column.example
        is_word = says_in_stock(text) is not None or least_quantity(text) is not None
        if is_word and not text.isdecimal() and "]" not in column.header:
            column.field = None
            layout.formulas.setdefault("qty", f"quantity([{column.header}])")


def _placement(layout: Layout, structure: Structure) -> dict[str, str]:
    """The attribute set that has most of the mapped attributes, and the default website."""
    mapped, usual = {one.field for one in layout.columns}, structure.default_attribute_set_id
    best = max(structure.attribute_sets, key=lambda one: (len(one.codes & mapped), one.id == usual))
    websites = [one.code for one in structure.websites if one.is_default]
    return {ATTRIBUTE_SET: best.name} | ({"product_websites": websites[0]} if websites else {})
