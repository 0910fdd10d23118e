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
    StoreTitles,
    TaxRate,
    WebsitePrice,
    WebsitePrices,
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


def translated(members: list[Any], translations: list[Any], by_order: bool = True) -> list[Any]:
    """Give the members of a product's default row the titles of one of its store views' rows."""
    return _folded(members, translations, replaces=False, is_complete=by_order)


def is_translation(member: Any) -> bool:
    """Tell whether a member is known only by a store view's title."""
    return isinstance(member, Compound) and "title" in member.unsaid


def only_adds(members: Members[Any]) -> bool:
    """Tell whether a change lists members with parts, and takes nothing away."""
    return bool(members.put and not members.exact and not members.remove) and all(
        isinstance(member, Compound) and not member.whole and not getattr(member, "replaces_in", ())
        for member in members.put
    )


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


def as_addition(member: Any) -> Any:
    """Return the member so that it adds to an existing one. Others pass unchanged."""
    if not isinstance(member, Compound):
        return member
    return replace(with_parts(member, list(map(as_addition, parts(member)))), whole=False)


def as_translation(member: Any, titles: StoreTitles, prices: WebsitePrices) -> Any:
    """Return the change that gives a member these titles and prices, and nothing else."""
    scoped = {"titles": titles, "prices": prices}
    own = {*scoped, *_INNER_LIST.values(), *Compound.__struct_fields__, "title"}
    return replace(
        member,
        **{name: value for name, value in scoped.items() if hasattr(member, name)},
        whole=False,
        unsaid=["title", *(name for name in member.__struct_fields__ if name not in own)],
    )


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
    for sought, same_type in ((_its_id, False), (_its_titles, True), (_its_titles, False)):
        for place, member in enumerate(given):
            if found[place] is not None:
                continue
            for index in (one for key in sought(member) for one in by_key.get(key, ())):
                if index not in taken and (not same_type or _type(known[index]) == _type(member)):
                    found[place] = index
                    taken.add(index)
                    break

    if is_complete and len(known) == len(given):
        unmatched = [place for place, index in enumerate(found) if index is None]
        rest = [index for index in range(len(known)) if index not in taken]
        for place, index in zip(unmatched, rest, strict=True):
            if _may_translate(given[place], known[index]):
                found[place] = index
    return found


def _may_translate(member: Any, known: Any) -> bool:
    if not is_translation(member) or member.id or isinstance(member, BundleSelection | Axis):
        return False
    return _type(member) in (None, "", _type(known))


def _names(member: Any) -> Iterator[Hashable]:
    yield "key", compound_key(member)
    yield from _its_id(member)
    yield from _view_titles(member)


def _its_id(member: Any) -> Iterator[Hashable]:
    if getattr(member, "id", None):
        yield "id", member.id


def _its_titles(member: Any) -> Iterator[Hashable]:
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
            result.append(_new(member) if is_complete else member)
        elif replaces:
            result.append(_updated(known[index], member, replaces, is_complete))
        else:
            result[index] = _updated(known[index], member, replaces, is_complete)
    return [member for member in result if not _is_void(member)] if is_complete else result


def _is_void(member: Any) -> bool:
    if isinstance(member, TaxRate):
        return not member.amount
    return isinstance(member, FixedTax) and not member.rates


def _new(member: Any) -> Any:
    """Return a member that is known to have no earlier state."""
    if not isinstance(member, Compound) or is_translation(member):
        return member
    empty: dict[str, Any] = {name: {} for name in ("titles", "prices") if hasattr(member, name)}
    blank = replace(with_parts(member, []), whole=True, unsaid=[], id=None, **empty)
    return _updated(blank, member, replaces=False, is_complete=True)


def _updated(old: Any, new: Any, replaces: bool, is_complete: bool) -> Any:
    """Return a member after a change to it. With `replaces`, the new inner list is the list."""
    if not isinstance(new, Compound):
        return new
    if new.whole:
        # The parts keep their ids, to which carts and orders refer.
        inner = _folded(parts(old), list(map(as_whole, parts(new))), True, is_complete=True)
        return _with_overrides(replace(with_parts(new, inner), id=old.id), old, adds=False)

    kept = [*new.unsaid, *_left_empty(new, replaces)]
    member: Any = replace(
        new,
        **{name: getattr(old, name) for name in kept if name in new.__struct_fields__},
        whole=old.whole,
        unsaid=[name for name in new.unsaid if name in old.unsaid],
        id=old.id if old.whole else old.id or new.id,
    )
    member = _with_overrides(member, old, adds=True)

    known = parts(old)
    if isinstance(member, FixedTax):
        known = [rate for rate in known if rate.website not in member.replaces_in]
        member.replaces_in = [] if old.whole else [*old.replaces_in, *member.replaces_in]

    inner = _folded(known, parts(new), replaces, is_complete or old.whole)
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


def _with_overrides(member: Any, old: Any, adds: bool) -> Any:
    """Settle the store views' titles and the websites' prices of a member that is our own copy."""
    defaults = {
        "titles": member.label if isinstance(member, Axis) else getattr(member, "title", None),
        "prices": WebsitePrice(
            getattr(member, "price", None) or Decimal(0), getattr(member, "price_is_percent", False)
        ),
    }
    for name, default in defaults.items():
        if not hasattr(member, name):
            continue
        before, given = getattr(old, name), getattr(member, name)
        after = before | given if adds else given
        if member.whole:
            # Magento's export repeats the default wherever a store view has nothing of its own.
            after = {
                scope: one
                for scope, one in after.items()
                if one is not None and (one != default or one == before.get(scope))
            }
        setattr(member, name, after)
    return member
