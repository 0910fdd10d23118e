"""Folding members that have parts of their own: options, downloads, axes and fixed taxes.

The loader folds a change into what the shop holds with the same rules as the hub.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from skuway.product.change import (
    Axis,
    BundleOption,
    BundleSelection,
    Compound,
    CustomOption,
    Download,
    FixedTax,
    Members,
    TaxRate,
    WebsitePrice,
    sku_key,
)
from skuway.product.titles import title_key

_INNER_LIST: dict[type, str] = {
    CustomOption: "choices",
    BundleOption: "selections",
    FixedTax: "rates",
}
_KEPT_IF_NONE: dict[type, tuple[str, ...]] = {
    Axis: ("label", "position"),
    Download: ("price", "downloads", "shareable"),
}
_URL_OR_FILE = (("url", "file"), ("sample_url", "sample_file"))


def compound_key(member: Any) -> Hashable:
    """Return the name by which a member, or a part of one, is found. Titles may be shared."""
    match member:
        case Axis() | FixedTax():
            return member.attribute
        case BundleSelection():
            return sku_key(member.sku)
        case TaxRate():
            return member.website, member.country, member.region
        case _:
            return title_key(member.title)


def fold_compounds(earlier: Members[Any], later: Members[Any]) -> Members[Any]:
    removed = set(map(compound_key, later.remove))
    known = [member for member in earlier.put if compound_key(member) not in removed]
    put = _folded(known, later.put, replaces=later.exact, is_complete=earlier.exact)

    if earlier.exact or later.exact:
        return Members(put, exact=True)
    # What is removed and then put back stays listed as removed, so that it starts afresh.
    gone = {compound_key(member): member for member in (*earlier.remove, *later.remove)}
    return Members(put, list(gone.values()))


def is_translation(member: Any) -> bool:
    """Tell whether a member is known only by a store view's title."""
    return isinstance(member, Compound) and "title" in member.unsaid


def parts(member: Any) -> list[Any]:
    """Return an option's choices or selections, or a tax's rates."""
    name = _INNER_LIST.get(type(member))
    return getattr(member, name) if name else []


def with_parts(member: Any, inner: list[Any]) -> Any:
    name = _INNER_LIST.get(type(member))
    return replace(member, **{name: inner}) if name else member


def as_whole(member: Any) -> Any:
    """Return the member so that it keeps nothing of an existing one. Others pass unchanged."""
    if not isinstance(member, Compound) or is_translation(member):
        return member
    member = with_parts(member, list(map(as_whole, parts(member))))
    return replace(member, whole=True, unsaid=[])


def matches(known: Sequence[Any], given: Sequence[Any], is_complete: bool) -> list[int | None]:
    """Return for each given member the index of the known one that it means.

    A store view's row has only its own titles. Those that name no member stand for the
    remaining ones in order, provided that the row and `known` both list them all.
    """
    by_key = defaultdict(list)
    for index, member in enumerate(known):
        for key in _names(member):
            by_key[key].append(index)

    found: list[int | None] = [None] * len(given)
    taken: set[int] = set()
    for same_type in (True, False):
        for place, member in enumerate(given):
            if found[place] is not None:
                continue
            for index in (one for key in _sought(member) for one in by_key.get(key, ())):
                if index not in taken and (not same_type or _type(known[index]) == _type(member)):
                    found[place] = index
                    taken.add(index)
                    break

    if is_complete and len(known) == len(given):
        rest = (index for index in range(len(known)) if index not in taken)
        for place, member in enumerate(given):
            if found[place] is None and is_translation(member):
                found[place] = next(rest)
    return found


def _names(member: Any) -> Iterator[Hashable]:
    yield "key", compound_key(member)
    if getattr(member, "id", None):
        yield "id", member.id
    yield from _view_titles(member)


def _sought(member: Any) -> Iterator[Hashable]:
    if getattr(member, "id", None):
        yield "id", member.id
    if is_translation(member):
        yield from _view_titles(member)
    yield "key", compound_key(member)


def _view_titles(member: Any) -> Iterator[Hashable]:
    for store, title in getattr(member, "titles", {}).items():
        if title:
            yield "view", store, title_key(title)


def _type(member: Any) -> str | None:
    return getattr(member, "type", None)


def _folded(known: list[Any], given: list[Any], replaces: bool, is_complete: bool) -> list[Any]:
    result = [] if replaces else known.copy()
    for member, index in zip(given, matches(known, given, is_complete), strict=True):
        if index is None:
            result.append(member)
        elif replaces:
            result.append(updated(known[index], member, replaces, is_complete))
        else:
            result[index] = updated(known[index], member, replaces, is_complete)
    return result


def updated(old: Any, new: Any, replaces: bool = False, is_complete: bool = True) -> Any:
    """Return a member after a change to it. With `replaces`, the new inner list is the list."""
    if not isinstance(new, Compound) or new.whole:
        return new

    kept = [*new.unsaid, *_left_empty(new, replaces)]
    member: Any = replace(
        new,
        **{name: getattr(old, name) for name in kept if name in new.__struct_fields__},
        whole=old.whole,
        unsaid=[name for name in new.unsaid if name in old.unsaid],
        id=old.id,
    )
    if hasattr(member, "titles"):
        title = member.label if isinstance(member, Axis) else member.title
        member.titles = _overrides(old.titles, member.titles, title, old.whole)
    if hasattr(member, "prices"):
        price = WebsitePrice(member.price or Decimal(0), getattr(member, "price_is_percent", False))
        member.prices = _overrides(old.prices, member.prices, price, old.whole)

    inner = _folded(parts(old), parts(new), replaces, is_complete or old.whole)
    return with_parts(member, inner)


def _left_empty(member: Compound, replaces: bool) -> Iterator[str]:
    """Name the fields in which None means no change."""
    # A list that replaces gives the order by itself.
    names = (*_KEPT_IF_NONE.get(type(member), ()), *(() if replaces else ("position",)))
    yield from (name for name in names if getattr(member, name, "") is None)
    if isinstance(member, Download):
        for pair in _URL_OR_FILE:
            if not any(getattr(member, name) for name in pair):
                yield from pair


def _overrides(
    old: dict[str, Any], new: dict[str, Any], default: Any, is_whole: bool
) -> dict[str, Any]:
    if not is_whole:
        return old | new
    # Magento's export repeats the default wherever a store view has nothing of its own.
    own = {scope: one for scope, one in new.items() if one != default or scope in old}
    return {scope: one for scope, one in (old | own).items() if one is not None}
