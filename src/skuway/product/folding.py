"""Two changes to one product, folded into the one change that has the effect of both."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from skuway.product.change import (
    Action,
    BundleOption,
    Category,
    Compound,
    CustomOption,
    Download,
    Image,
    Link,
    Members,
    ProductChange,
    SourceItem,
    TierPrice,
    Variant,
    sku_key,
)
from skuway.product.compounds import compound_key, fold_compounds
from skuway.product.stored_images import image_identity
from skuway.product.titles import titles

Member = TypeVar("Member")

COLLECTIONS = (
    "websites",
    "categories",
    "sources",
    "images",
    "tier_prices",
    "axes",
    "variants",
    "bundle",
    "custom_options",
    "download_links",
    "download_samples",
    "fixed_taxes",
)
"""The fields of a change that hold `Members`, apart from its links."""

# What these members leave unsaid, such as a position or a label, stays as it was.
_PARTIAL_MEMBERS = (Category, Image, Link, SourceItem)
_TITLED_MEMBERS = (BundleOption, CustomOption, Download)


def fold(earlier: ProductChange, later: ProductChange) -> ProductChange:
    """Return a new change. Both must name things alike: all by id, or all by name."""
    if later.action is not Action.UPSERT:
        return later
    if earlier.action is Action.DELETE:
        return replace(later, action=Action.REPLACE)

    later = later.edits or later
    values = dict(earlier.values)
    for store, later_values in later.values.items():
        values[store] = values.get(store, {}) | later_values

    links = dict(earlier.links)
    for link_type, members in later.links.items():
        links[link_type] = fold_members(links.get(link_type), members)

    collections = {
        name: fold_members(getattr(earlier, name), members)
        for name in COLLECTIONS
        if (members := getattr(later, name)) is not None
    }
    return replace(
        earlier,
        type_id=later.type_id or earlier.type_id,
        attribute_set=later.attribute_set or earlier.attribute_set,
        values=values,
        stock=earlier.stock | later.stock,
        version=later.version or earlier.version,
        links=links,
        edits=earlier.edits and fold(earlier.edits, later),
        **collections,
    )


def fold_members(earlier: Members[Member] | None, later: Members[Member]) -> Members[Member]:
    if earlier is None and not later.remove and _are_plain_and_distinct(later.put):
        return Members(later.put.copy(), [], later.exact)

    earlier = earlier or Members()
    if any(isinstance(member, Compound) for member in (*later.put[:1], *later.remove[:1])):
        return fold_compounds(earlier, later)

    known = dict(zip(member_keys(earlier.put), earlier.put, strict=True))
    gone = {member_key(member): member for member in (*earlier.remove, *later.remove)}
    keys = member_keys(later.put)

    put = {} if later.exact else dict(known)
    if removed := set(map(member_key, later.remove)):
        for key in {key for key, one in put.items() if member_key(one) in removed} - set(keys):
            del put[key]

    for key, member in zip(keys, later.put, strict=True):
        put[key] = _completed(member, put.get(key) or known.get(key))
        gone.pop(key, None)
        if isinstance(member, Image) and member.roles:
            _take_roles(put, key)

    exact = earlier.exact or later.exact
    return Members(list(put.values()), [] if exact else list(gone.values()), exact)


def member_keys(members: Sequence[Any]) -> Sequence[Hashable]:
    """Return what tells each member from the others of its collection."""
    if members and isinstance(members[0], _TITLED_MEMBERS):
        return titles(member.title for member in members)
    return list(map(member_key, members))


def member_key(member: Any) -> Hashable:
    """Return the name by which a member is removed. Those with a title may share it."""
    match member:
        case int() | str():
            return member
        case Category():
            return member.reference
        case SourceItem():
            return member.source
        case Link():
            return sku_key(member.sku)
        case Image():
            return image_identity(member.source), member.store
        case TierPrice():
            return member.quantity, member.website, member.group
        case Variant():
            return sku_key(str(member.product))
        case _:
            return compound_key(member)


def _are_plain_and_distinct(members: list[Any]) -> bool:
    if members and isinstance(members[0], Compound | Image):
        return False
    return len(members) < 2 or len(set(map(member_key, members))) == len(members)


def _completed(member: Member, earlier: Member | None) -> Member:
    if earlier is None or earlier == member or not isinstance(member, _PARTIAL_MEMBERS):
        return member
    said = {name: value for name, value in asdict(member).items() if value is not None}
    return replace(earlier, **said)  # type: ignore[type-var]


def _take_roles(images: dict[Hashable, Any], owner_key: Hashable) -> None:
    """A role has one image in a store view."""
    owner = images[owner_key]
    for key, image in images.items():
        if key != owner_key and image.store == owner.store and image.roles:
            images[key] = replace(image, roles=[r for r in image.roles if r not in owner.roles])
