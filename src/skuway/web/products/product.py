"""One product: reading, creating and changing it, and its history."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct
from pydantic import Field

from skuway.hub.catalog.history import history
from skuway.hub.catalog.records import Cause, Kind, Product, Saved
from skuway.hub.catalog.rows import get_product
from skuway.hub.catalog.structure import current_structure
from skuway.hub.catalog.writing import Catalog
from skuway.hub.editing.edits import Edit, EditConflict, Editing
from skuway.hub.editing.product_edits import copy_of, create_product, restore_version
from skuway.hub.editing.renaming import rename_product
from skuway.hub.editing.variants import make_variants
from skuway.product import limits
from skuway.product.change import ADMIN, sku_key
from skuway.product.outcome import Difference, Result
from skuway.product.problem import Origin, Problem
from skuway.product.wording import Wording, hub_field
from skuway.web.caller import Caller, Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import LARGEST_NUMBER, Body
from skuway.web.products.bodies import AnyValue, Name, Number, Values
from skuway.web.products.details import ProductDetails, no_such_product, product_details
from skuway.web.products.patch import ProductPatch
from skuway.web.replies import documented, json_reply
from skuway.web.translation import translated

router = APIRouter()


class NewProduct(Body):
    sku: Name
    name: Name
    price: AnyValue = Field(None, description="Needed unless its children give it one.")
    attribute_set_id: Number | None = None
    type_id: Name | None = Field(None, description="`simple` unless given.")
    values: Values = {}
    copy_of: Name | None = Field(None, description="The SKU of a product to duplicate.")


class NewVariants(Body):
    options: dict[Name, Annotated[list[Number | Name], Field(max_length=limits.NEW_VARIANTS)]] = (
        Field(max_length=limits.SEARCH_FILTERS, examples=[{"color": ["Red", "Blue"]}])
    )
    values: Values = Field({}, description="For each new variant, such as `price` and `qty`.")


class Renaming(Body):
    sku: Name = Field(description="The new one.")


class Place(Body):
    field: Name
    store: Name = ADMIN


class Restoration(Body):
    version: Number = Field(description="The version to go back to.")
    base_version: Number | None = Field(
        None, description="The version that you saw. A field changed since is not overwritten."
    )
    keep: list[Place] = Field(
        [], max_length=limits.COLUMNS, description="Fields to leave, as a conflict names them."
    )


class Written(Struct):
    sku: str
    result: Result
    version: int
    problems: list[Problem]
    """Warnings, such as for an image that could not be had."""


class MadeVariants(Struct):
    skus: list[str]
    """Those that are new. A combination that the product had is left as it is."""


class InConflict(Struct):
    code: str
    message: str
    problems: list[Problem]
    conflicts: list[EditConflict]


class VersionShown(Struct):
    version: int
    result: Result
    kind: Kind
    who: str
    at: datetime
    job_id: int | None
    origin: Origin | None
    differences: list[Difference]


class History(Struct):
    versions: list[VersionShown]


@router.post("/products", status_code=201, responses=documented(Written, 201))
def create(request: Request, caller: Editor, body: NewProduct) -> Response:
    """Create a product on the main website. It is not enabled, unless `values.status` is 1."""
    editing = Editing(caller.tenant)
    price = {} if body.price in (None, "") else {"price": body.price}
    change = editing.change(Edit(body.sku, {**body.values, **price, "name": body.name.strip()}))
    change.type_id = body.type_id
    change.attribute_set = body.attribute_set_id or change.attribute_set
    if body.copy_of is not None:
        editing.look_at_shop([body.copy_of])
        change = copy_of(editing.catalog, known_product(caller, body.copy_of).document, change)
    change.type_id = change.type_id or "simple"
    return _written(request, create_product(editing.catalog, change, caller.name), 201)


@router.post(
    "/product-variants/{sku:path}", status_code=201, responses=documented(MadeVariants, 201)
)
def create_variants(caller: Editor, sku: str, body: NewVariants) -> Response:
    """Give a configurable product a variant for each combination of these options."""
    known_product(caller, sku)
    made = make_variants(Editing(caller.tenant), sku, body.options, body.values, caller.name)
    return json_reply(MadeVariants([saved.sku for saved in made]), 201)


@router.post("/product-renames/{sku:path}", status_code=202, responses=documented(Written, 202))
def rename(request: Request, caller: Editor, sku: str, body: Renaming) -> Response:
    """Ask the shop to change a SKU. Until it has, the product is found under the old one."""
    known_product(caller, sku)
    saved = rename_product(Catalog(caller.tenant), sku, body.sku, caller.name)
    return _written(request, saved, 202)


@router.get("/products/{sku:path}", responses=documented(ProductDetails))
def show(
    request: Request,
    caller: Viewer,
    sku: str,
    store: Name = ADMIN,
    refresh: Annotated[bool, Query(description="Read it from the shop first.")] = False,
) -> Response:
    """Show a product as a store view sees it."""
    if refresh:
        known_product(caller, sku)
        Editing(caller.tenant).look_at_shop([sku])
    return json_reply(product_details(request, caller.tenant, sku, store))


@router.patch("/products/{sku:path}", responses=documented(Written) | documented(InConflict, 409))
def change(request: Request, caller: Editor, sku: str, body: ProductPatch) -> Response:
    """Change a product at once, whole or not at all. What the body leaves out stays."""
    editing = Editing(caller.tenant)
    editing.look_at_shop([sku])
    change = body.as_change(editing, known_product(caller, sku).document)
    seen = {} if body.version is None else {sku_key(sku): body.version}
    (saved,) = editing.write([change], Cause(Kind.EDIT, caller.name), seen)
    return _written_or_conflict(request, editing, saved)


@router.get("/product-history/{sku:path}", responses=documented(History))
def list_versions(
    caller: Viewer,
    sku: str,
    below: Annotated[int | None, Query(ge=0, le=LARGEST_NUMBER)] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
) -> Response:
    """List a product's versions and what each changed, the newest first."""
    known_product(caller, sku, or_deleted=True)
    wording = Wording(current_structure(caller.tenant))
    versions = [
        VersionShown(
            one.number,
            one.result,
            one.cause.kind,
            one.cause.who,
            one.at,
            one.cause.job_id,
            one.origin,
            wording.differences(one.changes),
        )
        for one in history(caller.tenant, sku, below=below, limit=limit)
    ]
    return json_reply(History(versions))


@router.post(
    "/product-history/{sku:path}", responses=documented(Written) | documented(InConflict, 409)
)
def restore(request: Request, caller: Editor, sku: str, body: Restoration) -> Response:
    """Restore an earlier version as a new one, also of a deleted product. Stock stays."""
    known_product(caller, sku, or_deleted=True)
    keep = [hub_field(one.field, one.store) for one in body.keep]
    saved = restore_version(caller.tenant, sku, body.version, caller.name, body.base_version, keep)
    return _written_or_conflict(request, Editing(caller.tenant), saved)


def known_product(caller: Caller, sku: str, *, or_deleted: bool = False) -> Product:
    product = get_product(caller.tenant, sku)
    if product is None or (product.deleted and not or_deleted):
        raise no_such_product()
    return product


def _written_or_conflict(request: Request, editing: Editing, saved: Saved) -> Response:
    if not saved.conflicts:
        return _written(request, saved)
    problems = translated(request, saved.problems)
    refusal = InConflict("conflict", problems[-1].cause, problems, editing.conflicts(saved))
    return json_reply(refusal, 409)


def _written(request: Request, saved: Saved, status: int = 200) -> Response:
    problems = translated(request, saved.problems)
    if saved.result is Result.REFUSED or saved.product is None:
        first = next(problem for problem in problems if not problem.warning)
        raise ApiError(422, first.code, first.explanation, problems=problems)
    return json_reply(Written(saved.sku, saved.result, saved.product.version, problems), status)
