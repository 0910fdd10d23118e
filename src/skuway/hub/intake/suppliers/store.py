"""The saved suppliers."""

import re
from pathlib import Path

from msgspec import Struct, field
from sqlalchemy import Column, String, Table, Text, select

from skuway.formats.supplier.checking import check_layout
from skuway.formats.supplier.guessing import guess_layout
from skuway.formats.supplier.layout import Layout
from skuway.formats.table import column_name
from skuway.hub.catalog.structure import current_structure
from skuway.hub.intake.sources import LOGIDAV
from skuway.hub.intake.suppliers.rules import Rules, check_rules
from skuway.product.encoding import from_json, to_json
from skuway.product.message import Message
from skuway.product.problem import NotFound, Problem
from skuway.product.values import refusal, shown
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import metadata

MAGENTO = "magento"
"""The source of uploads in Magento's own form, which need no mapping."""

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")

suppliers = Table(
    "supplier",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("document", Text, nullable=False),
)


class Sample(Struct):
    """A file in the file store."""

    digest: str
    name: str


class Supplier(Struct):
    name: str
    """Also that of its source, under which value mappings and guards are kept."""
    layout: Layout = field(default_factory=Layout)
    uses_folder: bool = False
    rules: Rules = field(default_factory=Rules)
    sample: Sample | None = None
    """The file on which its page previews the mapping."""

    @property
    def folder(self) -> str:
        """Under the exchange; holds pending, processing, complete and failed."""
        return f"suppliers/{self.name}"


def list_suppliers(tenant: Tenant) -> list[Supplier]:
    query = select(suppliers.c.document).filter_by(tenant=tenant.name).order_by(suppliers.c.name)
    with tenant.database.read() as connection:
        return [from_json(document, Supplier) for document in connection.scalars(query)]


def find_supplier(tenant: Tenant, name: str) -> Supplier | None:
    return next((one for one in list_suppliers(tenant) if one.name == name), None)


def get_supplier(tenant: Tenant, name: str) -> Supplier:
    if supplier := find_supplier(tenant, name):
        return supplier
    raise NotFound(
        Problem("unknown_supplier", Message("There is no supplier %(name)s.", name=shown(name)))
    )


def check_supplier(tenant: Tenant, supplier: Supplier) -> None:
    structure = current_structure(tenant)
    check_layout(supplier.layout, structure)
    check_rules(supplier.rules, structure)


def save_supplier(tenant: Tenant, supplier: Supplier) -> None:
    if not _NAME.fullmatch(supplier.name) or supplier.name in (LOGIDAV, MAGENTO):
        cause = Message("%(name)s cannot be a supplier's name.", name=shown(supplier.name))
        remedy = Message(
            "Use up to 40 small letters, digits and hyphens, other than logidav and magento."
        )
        raise refusal("bad_name", None, cause, remedy)
    check_supplier(tenant, supplier)

    row = {"tenant": tenant.name, "name": supplier.name, "document": to_json(supplier).decode()}
    with tenant.database.write() as connection:
        upsert(connection, suppliers, [row])


def add_columns(
    tenant: Tenant, supplier: Supplier, sample: Path, name: str, *, may_choose_preset: bool = True
) -> None:
    """Give the mapping the sample's columns that it lacks, with a guess at what they hold."""
    layout, structure = supplier.layout, current_structure(tenant)
    guess = guess_layout(sample, name, layout, structure)
    if guess.preset and may_choose_preset and not layout.columns:
        layout.preset = guess.preset
        guess = guess_layout(sample, name, layout, structure)
    layout.records = layout.records or guess.records

    known = {column_name(column.header) for column in layout.columns}
    for column in guess.columns:
        if column_name(column.header) not in known:
            is_taken = column.field != "additional_images" and layout.header_of(column.field or "")
            column.field = None if is_taken else column.field
            layout.columns.append(column)
