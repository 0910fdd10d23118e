"""Suppliers' column mappings in the JSON API. Their files are sent to /api/dry-runs."""

import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile
from msgspec import convert, to_builtins
from pydantic import Field

from skuway.formats.options import DateOrder, DecimalMark
from skuway.formats.supplier.layout import Layout, PresetName, WeightUnit
from skuway.hub.intake.suppliers import removal, store
from skuway.hub.intake.suppliers.store import Supplier
from skuway.product import limits
from skuway.web.caller import Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import Body
from skuway.web.replies import documented, json_reply
from skuway.web.suppliers import feed_api
from skuway.web.translation import N_

router = APIRouter(tags=["Suppliers"])
router.include_router(feed_api.router)

Text = Annotated[str, Field(max_length=1000)]


class ColumnBody(Body):
    header: Text
    field: Text | None = Field(None, description="Without one, the column is left out.")
    store: Text | None = None
    example: Text = ""


class LayoutBody(Body):
    columns: list[ColumnBody] = Field([], max_length=limits.COLUMNS)
    fixed: dict[Text, Text] = Field({}, description="By field, the value for rows that give none.")
    vary_by: list[Text] = []
    encoding: Text = "utf-8"
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    list_separator: Text = ","
    preset: PresetName | None = None
    weight_unit: WeightUnit | None = Field(None, description="The shop's, for a preset.")
    records: Text | None = Field(None, description="The XML element or JSON list of products.")
    sheets: list[Text] = Field([], max_length=limits.SHEETS)
    header_row: int | None = Field(None, description="0 for a file without a header.")
    formulas: dict[Text, str] = Field({}, description="By `field` or `field@view`, in order.")
    filter: str | None = Field(None, description="A formula: rows for which it is false are left.")
    sku_prefix: Text = ""
    stock_source: Text | None = None


_MEMBERS = list(LayoutBody.model_fields)
_KEPT_UNLESS_SENT = set(_MEMBERS[_MEMBERS.index("preset") :])


class SupplierBody(Body):
    name: Text | None = Field(None, description="Ignored: the address gives the name.")
    layout: LayoutBody
    uses_folder: bool = False


@router.get("/suppliers", responses=documented(list[Supplier]))
def list_suppliers(caller: Viewer) -> Response:
    return json_reply(store.list_suppliers(caller.tenant))


@router.post("/suppliers", status_code=201, responses=documented(Supplier, 201))
def add_supplier(
    caller: Editor,
    name: Annotated[str, Form(max_length=100)],
    sample: UploadFile,
    encoding: Annotated[str, Form(max_length=100)] = "utf-8",
) -> Response:
    """Guesses the mapping from the headers of a sample file. No product is taken in."""
    if store.find_supplier(caller.tenant, name):
        raise ApiError(409, "name_taken", N_("There is already a supplier of that name."))
    return json_reply(
        _with_columns_of(sample, Supplier(name, Layout(encoding=encoding)), caller), 201
    )


@router.get("/suppliers/{name}", responses=documented(Supplier))
def get_supplier(caller: Viewer, name: str) -> Response:
    return json_reply(store.get_supplier(caller.tenant, name))


@router.put("/suppliers/{name}", responses=documented(Supplier))
def save_supplier(caller: Editor, name: str, body: SupplierBody) -> Response:
    """Adds the supplier, or replaces its mapping.

    Members of `layout` from `preset` on keep their values unless they are sent.
    """
    given = body.model_dump()
    if saved := store.find_supplier(caller.tenant, name):
        unsent = _KEPT_UNLESS_SENT - body.layout.model_fields_set
        given["layout"] |= {one: to_builtins(getattr(saved.layout, one)) for one in unsent}
    supplier = convert(given | {"name": name}, Supplier)
    store.save_supplier(caller.tenant, supplier)
    return json_reply(supplier)


@router.post("/suppliers/{name}/columns", responses=documented(Supplier))
def add_columns(caller: Editor, name: str, sample: UploadFile) -> Response:
    """Adds the columns of a sample file that the mapping does not know yet."""
    return json_reply(_with_columns_of(sample, store.get_supplier(caller.tenant, name), caller))


@router.delete("/suppliers/{name}", status_code=204)
def remove_supplier(caller: Editor, name: str) -> None:
    """Its products stay in the catalog. What waits is dropped, and its files go to `failed`."""
    removal.remove_supplier(caller.tenant, name, caller.name)


@router.get("/suppliers/{name}/waiting", responses=documented(removal.Waiting))
def show_waiting(caller: Viewer, name: str) -> Response:
    """What removing the supplier would drop."""
    return json_reply(removal.what_waits(caller.tenant, store.get_supplier(caller.tenant, name)))


def _with_columns_of(sample: UploadFile, supplier: Supplier, caller: Editor) -> Supplier:
    with NamedTemporaryFile() as copy:
        shutil.copyfileobj(sample.file, copy)
        copy.flush()
        name = (sample.filename or "sample")[:200]
        store.add_columns(caller.tenant, supplier, Path(copy.name), name)
    store.save_supplier(caller.tenant, supplier)
    return supplier
