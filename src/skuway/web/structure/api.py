"""Categories and options. Each write is in the shop when it is answered."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Response
from msgspec import Struct
from pydantic import AfterValidator, Field

from skuway.hub.editing import categories, options
from skuway.hub.editing.structure_edits import Edited
from skuway.product.structure_change import OptionEdit
from skuway.product.structure_details import (
    AttributeOptions,
    CategoryDetails,
    SwatchType,
    TreeCategory,
)
from skuway.web.caller import Editor, Viewer
from skuway.web.parameters import LARGEST_NUMBER, Body
from skuway.web.replies import documented, json_reply

router = APIRouter(tags=["Categories and attributes"])

Id = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]
Number = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]
Text = Annotated[
    str,
    Field(max_length=65_535, pattern=r"^[^\x00]*$"),
    AfterValidator(lambda text: text.strip() or None),
]
BY_STORE_VIEW = "By store view code, with `admin` for the default. Null removes a view's own."


class CategoryValues(Body):
    """What is absent is kept."""

    name: Text | None = None
    url_key: Text | None = None
    is_active: bool | None = None
    include_in_menu: bool | None = None
    description: Text | None = None
    meta_title: Text | None = None
    meta_description: Text | None = None


class CategoryPatch(Body):
    values: dict[str, CategoryValues] = Field({}, description=BY_STORE_VIEW)
    parent_id: Number | None = Field(None, description="Moves it, with all below it.")
    position: Number | None = Field(None, description="Among its siblings, from 1.")

    @property
    def named_values(self) -> categories.Values:
        return {
            store: {
                code: int(value) if isinstance(value, bool) else value
                for code, value in values.model_dump(exclude_unset=True).items()
            }
            for store, values in self.values.items()
        }


class NewCategory(CategoryPatch):
    parent_id: Number


class OptionPatch(Body):
    labels: dict[str, Text | None] = Field({}, description=BY_STORE_VIEW)
    swatches: dict[str, Text | None] = Field(
        {}, description="Texts by store view code or, if visual, a colour under `admin`."
    )
    position: Number | None = Field(None, description="Among the attribute's options, from 1.")

    def edit(self, option_id: int | None) -> OptionEdit:
        return OptionEdit(option_id, self.labels, self.swatches, self.position)


class AttributePatch(Body):
    swatch_type: SwatchType | None = None
    order: list[Number] | Literal["alphabetical"] | None = Field(
        None, description="The ids of the options that come first. The others keep their order."
    )


class ListedAttribute(Struct):
    code: str
    label: str
    input: str
    options: int


@router.get("/categories", responses=documented(list[TreeCategory]))
def list_categories(caller: Viewer) -> Response:
    """Each after its parent, and siblings in their order."""
    return json_reply(categories.category_tree(caller.tenant))


@router.post("/categories", status_code=201, responses=documented(Edited, 201))
def create_category(caller: Editor, new: NewCategory) -> Response:
    edited = categories.create_category(
        caller.tenant, new.parent_id, new.named_values, new.position, caller.name
    )
    return json_reply(edited, 201)


@router.get("/categories/{category_id}", responses=documented(CategoryDetails))
def get_category(caller: Viewer, category_id: Id) -> Response:
    return json_reply(categories.get_category(caller.tenant, category_id))


@router.patch("/categories/{category_id}", responses=documented(Edited))
def change_category(caller: Editor, category_id: Id, patch: CategoryPatch) -> Response:
    """Renames, translates, disables or moves it. A URL that changes redirects to the new one."""
    edited = categories.change_category(
        caller.tenant, category_id, patch.named_values, patch.parent_id, patch.position, caller.name
    )
    return json_reply(edited)


@router.get("/attributes", responses=documented(list[ListedAttribute]))
def list_attributes(caller: Viewer) -> Response:
    """Those whose options can be edited."""
    found = options.attributes_with_options(caller.tenant)
    return json_reply(
        [ListedAttribute(one.code, one.label, one.input, len(one.options)) for one in found]
    )


@router.get("/attributes/{code}", responses=documented(AttributeOptions))
def get_attribute(caller: Viewer, code: str) -> Response:
    return json_reply(options.get_options(caller.tenant, code))


@router.patch("/attributes/{code}", responses=documented(Edited))
def change_attribute(caller: Editor, code: str, patch: AttributePatch) -> Response:
    """Sets the kind of its swatches, or the order of its options."""
    edited = options.change_attribute(
        caller.tenant, code, patch.swatch_type, patch.order, caller.name
    )
    return json_reply(edited)


@router.post("/attributes/{code}/options", status_code=201, responses=documented(Edited, 201))
def add_option(caller: Editor, code: str, new: OptionPatch) -> Response:
    return json_reply(options.add_option(caller.tenant, code, new.edit(None), caller.name), 201)


@router.patch("/attributes/{code}/options/{option_id}", responses=documented(Edited))
def change_option(caller: Editor, code: str, option_id: Id, patch: OptionPatch) -> Response:
    edit = patch.edit(option_id)
    return json_reply(options.change_option(caller.tenant, code, edit, caller.name))


@router.delete("/attributes/{code}/options/{option_id}", responses=documented(Edited))
def delete_option(caller: Editor, code: str, option_id: Id) -> Response:
    """Refused while a product or a mapping has it."""
    return json_reply(options.delete_option(caller.tenant, code, option_id, caller.name))
