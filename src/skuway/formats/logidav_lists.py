"""The members of a Logidav product. Each reader raises Refused for a shape it cannot take."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from skuway.product.change import (
    AttributeFile,
    Category,
    Image,
    Link,
    Members,
    ProductChange,
    Reference,
    Value,
)
from skuway.product.encoding import to_json
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.structure import Attribute
from skuway.product.values import refusal, whole_number

IMAGE_ROLES = ("image", "small_image", "thumbnail")

_LINK_TYPES = ("related", "crosssell", "upsell")
_ID_DIGITS = 10


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """`websiteIds`, `website_ids` and `WebsiteIDs` are one key."""
    return key.strip().lower().replace("_", "")


def wrong_type(field: str, given: Any, expected: str) -> Refused:
    written = to_json(given)[:80].decode(errors="ignore")
    return refusal(
        "wrong_type",
        field,
        Message("%(written)s is not %(expected)s.", written=written, expected=expected),
        Message("Send %(expected)s.", expected=expected),
    )


def as_reference(field: str, given: Any) -> Reference:
    """PHP writes ids as numbers or as text, so digits are an id either way."""
    if type(given) is int:
        return given
    if isinstance(given, Decimal) and abs(given) < 10**_ID_DIGITS and given == int(given):
        return int(given)
    if not isinstance(given, str) or not (text := given.strip()):
        raise wrong_type(field, given, Message("an id"))
    return int(text) if text.isascii() and text.isdigit() and len(text) <= _ID_DIGITS else text


def sku(field: str, given: Any) -> str:
    if isinstance(given, str) or type(given) is int:
        return str(given).strip()
    raise wrong_type(field, given, Message("a SKU in quotes"))


def value(field: str, given: Any) -> Value:
    if isinstance(given, bool):
        return int(given)
    if isinstance(given, dict):
        raise wrong_type(field, given, Message("a text, a number or a list of options"))
    if isinstance(given, list):
        if not all(isinstance(member, str | int) for member in given):
            raise wrong_type(field, given, Message("a list of options"))
        return given or None
    return given  # type: ignore[no-any-return]


def attributes(field: str, given: Any) -> dict[str, Value]:
    values = {}
    for entry in _list(field, given):
        try:
            code, content = entry["attribute_code"], entry["value"]
        except (KeyError, TypeError):
            entry = _object(field, entry)
            if not entry.keys() & {"value", "url"}:
                raise wrong_type(
                    field, entry, Message('an "attribute_code" with its "value"')
                ) from None
            code, content = entry.get("attributecode"), entry.get("value", entry.get("url"))

        if not isinstance(code, str) or not code:
            raise wrong_type(field, code, Message("an attribute code"))
        values[code] = content if isinstance(content, str) else value(code, content)
    return values


def take_files(
    change: ProductChange, codes: Iterable[str], attribute: Callable[[str], Attribute | None]
) -> None:
    """Move the URLs among these attributes' values to the change's files. An image role stays."""
    files = [
        AttributeFile(code, url.strip(), store)
        for code in codes
        for store, values in change.values.items()
        if isinstance(url := values.get(code), str)
        and _is_url(url)
        and not ((found := attribute(code)) and found.input == "media_image")
    ]
    for file in files:
        del change.values[file.store][file.attribute]
    change.files = Members(files) if files else None


def _is_url(text: str) -> bool:
    return text.strip().lower().startswith(("http://", "https://"))


def stock(field: str, given: Any) -> dict[str, Value]:
    if not isinstance(given, dict):
        raise wrong_type(field, given, Message('an object such as {"qty": 5}'))
    return {column: value(column, amount) for column, amount in given.items()}


def websites(field: str, given: Any) -> list[Reference]:
    return [as_reference(field, entry) for entry in _list(field, given)]


def categories(field: str, given: Any) -> list[Category]:
    found = []
    for entry in _list(field, given):
        entry = _object(field, entry, alone="categoryid")
        reference = as_reference(field, entry.get("categoryid"))
        path_or_id = reference if isinstance(reference, int) else tuple(reference.split("/"))
        found.append(Category(path_or_id, _position(field, entry)))
    return found


def links(field: str, given: Any) -> dict[str, list[Link]]:
    """The list holds all of a product's links, so a type that it lacks is emptied."""
    entries = [_object(field, entry) for entry in _list(field, given)]
    found: dict[str, list[Link]] = {kind: [] for kind in _LINK_TYPES} if entries else {}
    for entry in entries:
        kind, target = entry.get("linktype"), entry.get("linkedproductsku")
        if not isinstance(kind, str) or target in (None, ""):
            raise wrong_type(field, entry, Message('a "link_type" with its "linked_product_sku"'))
        link = Link(sku(field, target), _position(field, entry))
        found.setdefault(kind.strip().lower(), []).append(link)
    return found


def images(field: str, given: Any) -> list[Image]:
    entries = [_object(field, entry, alone="url") for entry in _list(field, given)]
    found = [_image(field, entry, place) for place, entry in enumerate(entries, 1)]
    give_unclaimed_roles(found)
    return found


def give_unclaimed_roles(gallery: list[Image]) -> None:
    """The first image takes the roles that no other claims."""
    claimed = {role for image in gallery for role in image.roles or ()}
    for first in gallery[:1]:
        first.roles = [*(first.roles or ()), *(one for one in IMAGE_ROLES if one not in claimed)]


def _image(field: str, entry: dict[str, Any], place: int) -> Image:
    url, label, roles = entry.get("url"), entry.get("label"), entry.get("roles") or []
    if not isinstance(url, str) or not _is_url(url):
        raise wrong_type(field, url, Message("an http or https URL"))
    if not isinstance(roles, list) or not all(isinstance(role, str) for role in roles):
        raise wrong_type(field, roles, Message("a list of roles"))

    position = _position(field, entry)
    return Image(
        url.strip(),
        label=None if label is None else str(label),
        position=place if position is None else position,
        roles=roles,
    )


def _position(field: str, entry: dict[str, Any]) -> int | None:
    given = entry.get("position")
    return None if given in (None, "") else whole_number(field, value(field, given))


def _list(field: str, given: Any) -> list[Any]:
    if isinstance(given, list):
        return given
    # PHP writes an empty array either way.
    if given == {}:
        return []
    raise wrong_type(field, given, "a list")


def _object(field: str, entry: Any, alone: str | None = None) -> dict[str, Any]:
    """`alone` is the member that a bare value stands for."""
    if isinstance(entry, dict):
        return {plain_key(key): member for key, member in entry.items()}
    if alone:
        return {alone: entry}
    raise wrong_type(field, entry, Message("an object"))
