"""Reading and editing the options of the shop's attributes."""

import re
import unicodedata
from typing import Literal

from skuway.hub.catalog.search.fields import fields_of
from skuway.hub.catalog.search.finder import Finder, Selection
from skuway.hub.catalog.structure import current_structure, freshest_structure
from skuway.hub.editing.mappings import list_mappings
from skuway.hub.editing.structure_edits import Edited, editable_shop, require_shop, write_edit
from skuway.hub.intake.mapping.terms import TermKind
from skuway.product.change import ADMIN
from skuway.product.message import Message
from skuway.product.problem import NotFound, Problem
from skuway.product.structure import Attribute, name_key
from skuway.product.structure_change import OptionEdit, OptionsChange
from skuway.product.structure_details import AttributeOptions, OptionDetails, SwatchType
from skuway.product.values import refusal, shown
from skuway.runtime.storage.installation import Tenant


def attributes_with_options(tenant: Tenant) -> list[Attribute]:
    """Those whose options are the merchant's own, by label."""
    require_shop(tenant)
    editable = (
        one for one in freshest_structure(tenant).attributes.values() if one.editable_options
    )
    return sorted(editable, key=lambda one: _natural_order(one.label))


def get_options(tenant: Tenant, code: str) -> AttributeOptions:
    require_shop(tenant)
    attribute = current_structure(tenant).attributes.get(code)
    attribute = attribute or freshest_structure(tenant).attributes.get(code)
    if attribute is None or not attribute.editable_options:
        cause = Message(
            "The shop has no attribute %(code)s with options to edit.", code=shown(code)
        )
        raise NotFound(Problem("unknown_attribute", cause))
    with editable_shop(tenant) as shop:
        return shop.detail_reader().options(attribute)


def add_option(tenant: Tenant, code: str, edit: OptionEdit, actor: str) -> Edited:
    name, label = get_options(tenant, code).label, edit.labels.get(ADMIN) or ""
    title = Message("Add the option %(label)s to %(name)s", label=label, name=name)
    job_id, structure = write_edit(tenant, OptionsChange(name=code, edits=[edit]), title, actor)
    added = structure.attributes[code].option(label)
    return Edited(int(added.value) if added else None, job_id)


def change_option(tenant: Tenant, code: str, edit: OptionEdit, actor: str) -> Edited:
    attribute = get_options(tenant, code)
    label = _option(attribute, edit.id).labels[ADMIN]
    title = Message("Change the option %(label)s of %(name)s", label=label, name=attribute.label)
    job_id, _ = write_edit(tenant, OptionsChange(name=code, edits=[edit]), title, actor)
    return Edited(edit.id, job_id)


def delete_option(tenant: Tenant, code: str, option_id: int, actor: str) -> Edited:
    attribute = get_options(tenant, code)
    option = _option(attribute, option_id)
    if not option.products:
        _refuse_if_needed_here(tenant, code, option)

    change = OptionsChange(name=code, edits=[OptionEdit(option_id, is_deleted=True)])
    label = option.labels[ADMIN]
    title = Message("Delete the option %(label)s of %(name)s", label=label, name=attribute.label)
    return Edited(option_id, write_edit(tenant, change, title, actor)[0])


def change_attribute(
    tenant: Tenant,
    code: str,
    swatch_type: SwatchType | None,
    order: list[int] | Literal["alphabetical"] | None,
    actor: str,
) -> Edited:
    attribute = get_options(tenant, code)
    if order == "alphabetical":
        by_label = sorted(attribute.options, key=lambda one: _natural_order(one.labels[ADMIN]))
        order = [one.id for one in by_label]

    change = OptionsChange(name=code, swatch_type=swatch_type, order=order or [])
    title = Message("Change how the options of %(name)s are shown", name=attribute.label)
    return Edited(None, write_edit(tenant, change, title, actor)[0])


def _option(attribute: AttributeOptions, option_id: int | None) -> OptionDetails:
    for option in attribute.options:
        if option.id == option_id:
            return option
    cause = Message("The attribute has no option with the id %(id)s.", id=option_id)
    raise NotFound(Problem("unknown_option", cause))


def _refuse_if_needed_here(tenant: Tenant, code: str, option: OptionDetails) -> None:
    """The shop knows neither the mappings nor the changes that are on their way to it."""
    label = shown(option.labels[ADMIN])
    for one in list_mappings(tenant):
        if (one.kind, one.attribute, one.target) == (TermKind.OPTION, code, option.id):
            cause = Message(
                "The value %(value)s of %(source)s is mapped to the option %(label)s.",
                value=shown(one.value),
                source=one.source,
                label=label,
            )
            raise refusal("option_in_use", None, cause, Message("Change that mapping first."))

    is_field = code in fields_of(freshest_structure(tenant))
    if is_field and (count := Finder(tenant, Selection(filters=[f"{code}={option.id}"])).count()):
        cause = Message("Products with the option %(label)s: %(count)s.", label=label, count=count)
        raise refusal("option_in_use", None, cause, Message("Give them another option first."))


def _natural_order(label: str) -> list[tuple[int, str]]:
    """Accents count for nothing, and 9 comes before 10."""
    letters = unicodedata.normalize("NFD", name_key(label))
    plain = "".join(one for one in letters if not unicodedata.combining(one))
    parts = re.split(r"([0-9]+)", plain)
    return [(int(part), "") if index % 2 else (0, part) for index, part in enumerate(parts)]
