"""The checks of options and downloads that need those which the product already has."""

from typing import Any

from msgspec.structs import replace

from skuway.product.change import (
    OPTION_TYPES_WITH_CHOICES,
    BundleOption,
    CustomOption,
    Download,
    Members,
    ProductChange,
)
from skuway.product.compounds import fold_compounds, is_translation, parts, with_parts
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.values import refusal, shown
from skuway.product.website_prices import has_website_prices

FIELDS = ("custom_options", "bundle", "download_links", "download_samples")


def check_against(
    structure: Structure, change: ProductChange, present: ProductChange | None
) -> None:
    """Refuse what the loader would, as far as `present` has whole collections."""
    for field in FIELDS:
        if given := getattr(change, field):
            if present is None:
                members = completed(structure, field, None, given)
                setattr(change, field, replace(given, put=members.put))
            elif (held := getattr(present, field)) and held.exact:
                completed(structure, field, held.put, given)


def completed(
    structure: Structure, field: str, held: list[Any] | None, given: Members[Any]
) -> Members[Any]:
    """Return a collection as it will be, or raise Refused. `held` is None for a new product."""
    if held is None:
        given = replace(given, put=list(map(_as_default, given.put)))
    members = fold_compounds(Members(held or [], exact=True), given)

    untouched = set(map(id, held or ()))
    members.put = [
        member if id(member) in untouched else _checked(structure, field, member)
        for member in members.put
    ]
    return members


def _as_default(member: Any) -> Any:
    """A product that is made in one store view takes that view's titles as its defaults."""
    if not is_translation(member):
        return member
    member = replace(with_parts(member, list(map(_as_default, parts(member)))), unsaid=[])
    return (
        replace(member, type=member.type or "select")
        if isinstance(member, BundleOption)
        else member
    )


def _checked(structure: Structure, field: str, member: Any) -> Any:
    if is_translation(member):
        name = getattr(member, "title", None) or member.sku
        raise refusal(
            "nothing_to_translate",
            field,
            Message(
                "A store view's row names %(name)s, and it is not clear what that translates.",
                name=shown(name),
            ),
            Message(
                "List every option and choice in the shop's order, or add new ones in the default"
                " row."
            ),
        )
    if getattr(member, "prices", None) and not has_website_prices(structure):
        cause = Message(
            "The shop has one price for all websites, and this price is for one of them."
        )
        raise refusal("website_price", field, cause, Message("Give it in the default row."))

    if isinstance(member, CustomOption):
        member = _checked_option(field, member)
    elif isinstance(member, Download) and not (member.url or member.file):
        cause = Message(
            "The download %(title)s has neither a URL nor a file.", title=shown(member.title)
        )
        raise refusal("download_without_content", field, cause, Message("Give it one of them."))
    return with_parts(member, [_checked(structure, field, part) for part in parts(member)])


def _checked_option(field: str, option: CustomOption) -> CustomOption:
    if not option.type:
        raise refusal(
            "missing_value", field, Message("An entry has no type."), Message("Give type for each.")
        )
    if option.type not in OPTION_TYPES_WITH_CHOICES:
        return replace(option, choices=[])
    if not option.choices:
        cause = Message("The option %(title)s offers nothing to choose.", title=shown(option.title))
        raise refusal(
            "option_without_choices", field, cause, Message("Give it at least one choice.")
        )
    return replace(option, prices={})
