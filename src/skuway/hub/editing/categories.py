"""Reading and editing the shop's categories."""

from skuway.hub.editing.structure_edits import Edited, editable_shop, write_edit
from skuway.product.change import ADMIN, Value
from skuway.product.message import Message
from skuway.product.problem import NotFound, Problem
from skuway.product.structure_change import CategoryChange
from skuway.product.structure_details import CATEGORY_FLAGS, CategoryDetails, TreeCategory
from skuway.product.values import refusal
from skuway.runtime.storage.installation import Tenant

Values = dict[str, dict[str, Value]]
"""By store view code, then by attribute code. None makes a view use the default again."""


def category_tree(tenant: Tenant) -> list[TreeCategory]:
    with editable_shop(tenant) as shop:
        return shop.detail_reader().category_tree()


def get_category(tenant: Tenant, category_id: int) -> CategoryDetails:
    with editable_shop(tenant) as shop:
        category = shop.detail_reader().category(category_id)
    if category is None:
        cause = Message("The shop has no category with the id %(id)s.", id=category_id)
        raise NotFound(Problem("unknown_category", cause))
    return category


def create_category(
    tenant: Tenant, parent_id: int, values: Values, place: int | None, actor: str
) -> Edited:
    name = values.get(ADMIN, {}).get("name")
    if not name:
        raise refusal("required", "name", Message("A category needs a name."))
    _require_default_flags(values)
    get_category(tenant, parent_id)

    change = CategoryChange(name="", path=(), parent_id=parent_id, place=place, values=values)
    title = Message("Create the category %(name)s", name=name)
    job_id, structure = write_edit(tenant, change, title, actor)
    made = max(
        one.id for one in structure.categories if (one.parent_id, one.path[-1]) == (parent_id, name)
    )
    return Edited(made, job_id)


def change_category(
    tenant: Tenant,
    category_id: int,
    values: Values,
    parent_id: int | None,
    place: int | None,
    actor: str,
) -> Edited:
    _require_default_flags(values)
    name = get_category(tenant, category_id).values[ADMIN].get("name", category_id)
    change = CategoryChange(
        name="", path=(), id=category_id, parent_id=parent_id, place=place, values=values
    )
    job_id, _ = write_edit(tenant, change, _title(name, values), actor)
    return Edited(category_id, job_id)


def _require_default_flags(values: Values) -> None:
    for code in CATEGORY_FLAGS:
        if values.get(ADMIN, {}).get(code, "kept") is None:
            cause = Message("A category cannot be without a %(code)s.", code=code)
            raise refusal("required", code, cause)


def _title(name: Value, values: Values) -> str:
    defaults = values.get(ADMIN, {})
    if not values:
        return Message("Move the category %(name)s", name=name)
    if (new := defaults.get("name", name)) != name:
        return Message("Rename the category %(name)s to %(new)s", name=name, new=new)
    if defaults.get("is_active") == 0:
        return Message("Disable the category %(name)s", name=name)
    return Message("Change the category %(name)s", name=name)
