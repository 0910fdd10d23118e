"""Suppliers' ids and names in the shop's terms."""

from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field

from skuway.hub.catalog.structure import freshest_structure
from skuway.hub.editing import mappings as editing
from skuway.hub.editing.mappings_csv import Imported, export_mappings, import_mappings
from skuway.hub.intake.mapping.terms import Term, TermKind
from skuway.hub.intake.sources import LOGIDAV
from skuway.web.caller import Editor, Viewer
from skuway.web.parameters import Body, Offset, PageSize
from skuway.web.replies import DOWNLOAD, documented, download, json_reply
from skuway.web.translation import translated

router = APIRouter(tags=["Mappings"])

Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class SupplierValue(Body):
    source: Text = LOGIDAV
    kind: TermKind
    attribute: Text = Field("", description="For an option: the shop's attribute code.")
    value: Text = Field(description="As the supplier sends it.")

    @property
    def term(self) -> Term:
        return Term(self.kind, self.value, self.attribute)


class NewMapping(SupplierValue):
    target: int | Text | None = Field(
        description="The shop's id as a number, its name as text, or null to leave the value out."
    )


class NewInShop(SupplierValue):
    name: Text | None = Field(None, description="Its label or path, if not the value.")


class Mapped(BaseModel):
    products: int = Field(description="How many waited for this value.")


@router.get("/mappings", responses=documented(list[editing.Mapping]))
def list_mappings(caller: Viewer) -> Response:
    return json_reply(editing.list_mappings(caller.tenant))


@router.get("/mappings/waiting", responses=documented(list[editing.UnknownValue]))
def list_unknown_values(
    caller: Viewer,
    limit: PageSize = 200,
    offset: Offset = 0,
) -> Response:
    """The values that products wait for, the one that blocks most first."""
    return json_reply(editing.unknown_values(caller.tenant, limit, offset))


@router.put("/mappings")
def set_mapping(caller: Editor, new: NewMapping) -> Mapped:
    """The products that wait for the value go on."""
    freshest_structure(caller.tenant)
    count = editing.set_mapping(caller.tenant, new.source, new.term, new.target, caller.name)
    return Mapped(products=count)


@router.post("/mappings/create")
def create_in_shop(caller: Editor, new: NewInShop) -> Mapped:
    """Creates an option or a category in the shop, and maps the value to it."""
    count = editing.create_in_shop(caller.tenant, new.source, new.term, new.name, caller.name)
    return Mapped(products=count)


@router.delete("/mappings", status_code=204)
def remove_mapping(caller: Editor, mapped: Annotated[SupplierValue, Query()]) -> None:
    editing.remove_mapping(caller.tenant, mapped.source, mapped.term)


@router.get("/mappings/export", response_class=Response, responses=DOWNLOAD)
def export_as_csv(caller: Viewer) -> Response:
    """Every mapping, and a row without a target for each value that waits."""
    with TemporaryDirectory(prefix="skuway-") as folder:
        export_mappings(caller.tenant, path := Path(folder, "mappings.csv"))
        return download(path.name, [path.read_bytes()])


@router.post("/mappings/import", responses=documented(Imported))
def import_from_file(request: Request, caller: Editor, file: UploadFile) -> Response:
    """A bad row is refused alone."""
    with TemporaryDirectory(prefix="skuway-") as folder:
        path = Path(folder, "mappings")
        with path.open("wb") as copy:
            copyfileobj(file.file, copy)
        name = file.filename or "mappings.csv"
        imported = import_mappings(caller.tenant, path, name, caller.name)
    imported.problems = translated(request, imported.problems)
    return json_reply(imported)
