"""The JSONL that the hub hands to the shop side: a whole product a line, and its changes."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from skuway.formats.json_shape import Shape
from skuway.product import limits
from skuway.product.change import (
    ADMIN,
    Action,
    Axis,
    BundleOption,
    Category,
    CustomOption,
    Download,
    FixedTax,
    Image,
    Link,
    Members,
    ProductChange,
    Reference,
    SourceItem,
    TierPrice,
    Value,
    Variant,
)
from skuway.product.encoding import from_json, to_json
from skuway.product.fields import flatten, only, without
from skuway.product.message import Message
from skuway.product.pending import PendingChange
from skuway.product.problem import Origin, Problem, Unreadable

Member = TypeVar("Member")

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_REMEDY = Message("Correct the line and send the file again.")


class Publication(Struct):
    """One version of a product, on its way to the shop."""

    change: ProductChange
    """The whole product."""
    version: int | None = None
    """None where the sender keeps no versions."""
    changes: list[PendingChange] = []
    """All that our receiver applies, the oldest first."""
    is_urgent: bool = False
    """It depends on no earlier line, and its file is to be loaded before those that wait."""


class _Line(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A collection is a list where it is complete, and `put` and `remove` where it is not."""

    sku: str
    version: Annotated[int, Meta(ge=1, lt=2**31)] | None = None
    urgent: bool = False
    deleted: bool = False
    status: Value = msgspec.UNSET  # type: ignore[assignment]
    family: Reference | None = None
    type_id: str | None = None
    categories: list[Category] | Members[Category] | None = None
    channels: list[Reference] | Members[Reference] | None = None
    associations: dict[str, list[Link] | Members[Link]] | None = None
    attributes: dict[str, Value] | None = None
    stores: dict[str, dict[str, Value]] = {}
    images: list[Image] | Members[Image] | None = None
    stock: dict[str, Value] = {}
    sources: list[SourceItem] | Members[SourceItem] | None = None
    once: dict[str, int] = {}
    tier_prices: list[TierPrice] | Members[TierPrice] | None = None
    axes: list[Axis] | Members[Axis] | None = None
    variants: list[Variant] | Members[Variant] | None = None
    bundle: list[BundleOption] | Members[BundleOption] | None = None
    custom_options: list[CustomOption] | Members[CustomOption] | None = None
    download_links: list[Download] | Members[Download] | None = None
    download_samples: list[Download] | Members[Download] | None = None
    fixed_taxes: list[FixedTax] | Members[FixedTax] | None = None
    changes: list[PendingChange] = []


class _Identity(Struct):
    """What is read of a bad line, so that its refusal finds its way back."""

    sku: str
    version: Any = None


_SAME_NAME = (
    "sources",
    "tier_prices",
    "axes",
    "variants",
    "bundle",
    "custom_options",
    "download_links",
    "download_samples",
    "fixed_taxes",
)


def write_line(publication: Publication) -> bytes:
    change = publication.change
    if change.action is Action.DELETE:
        line = _Line(change.sku, publication.version, deleted=True, changes=publication.changes)
        return to_json(line) + b"\n"

    attributes = dict(change.values.get(ADMIN, ()))
    line = _Line(
        sku=change.sku,
        version=publication.version,
        urgent=publication.is_urgent,
        status=attributes.pop("status", msgspec.UNSET),  # type: ignore[arg-type]
        family=change.attribute_set,
        type_id=change.type_id,
        categories=_written(change.categories or Members()),
        channels=_written(change.websites or Members()),
        associations={kind: _written(links) for kind, links in change.links.items()},
        attributes=attributes,
        stores={store: values for store, values in change.values.items() if store != ADMIN},
        images=_written(change.images or Members()),
        stock=change.stock,
        once=_once(publication.changes),
        changes=publication.changes,
    )
    for name in _SAME_NAME:
        if (members := getattr(change, name)) is not None:
            setattr(line, name, _written(members))
    return to_json(line) + b"\n"


def read_lines(stream: IO[bytes], name: str) -> Iterator[Publication]:
    """Read a file. A line that names its SKU but is otherwise wrong carries its problem."""
    for origin, text in _lines(stream, name):
        try:
            yield _publication(from_json(text, _Line), origin)
        except (ValueError, RecursionError) as error:
            yield _refusal(text, origin, str(error))


def check_lines(stream: IO[bytes], name: str) -> int:
    """Count the lines, raising Unreadable for one that no receipt could be given for."""
    count = sum(bool(_identity(text, origin)) for origin, text in _lines(stream, name))
    if not count:
        raise Unreadable(Problem("empty_file", Message("The file is empty."), origin=Origin(name)))
    return count


def _lines(stream: IO[bytes], name: str) -> Iterator[tuple[Origin, bytes]]:
    for number, text in enumerate(iter(lambda: stream.readline(limits.PRODUCT_BYTES + 1), b""), 1):
        origin = Origin(name, number, "line")
        if len(text) > limits.PRODUCT_BYTES:
            cause = Message(
                "The line is longer than %(megabytes)s MB.",
                megabytes=limits.PRODUCT_BYTES // limits.MEGABYTE,
            )
            raise Unreadable(Problem("item_too_large", cause, _REMEDY, origin=origin))
        if text.count(b",") > limits.PRODUCT_VALUES:
            Shape(origin).follow(text)
        if not (text := text.removeprefix(_BYTE_ORDER_MARK)).isspace():
            yield origin, text


def _identity(text: bytes, origin: Origin) -> _Identity:
    try:
        return from_json(text, _Identity)
    except (ValueError, RecursionError) as error:
        if text.endswith(b"\n") or "truncated" not in str(error):
            cause = Message("The line is not a product: %(error)s.", error=error)
            raise Unreadable(Problem("invalid_json", cause, _REMEDY, origin=origin)) from None
        cause = Message("The file ends inside a line.")
        remedy = Message("Send the whole file again.")
        raise Unreadable(Problem("cut_short", cause, remedy, origin=origin)) from None


def _refusal(text: bytes, origin: Origin, error: str) -> Publication:
    identity = _identity(text, origin)
    problem = Problem("invalid_line", f"{error}.", _REMEDY, sku=identity.sku, origin=origin)
    is_version = isinstance(identity.version, int) and 0 < identity.version < 2**31
    version = identity.version if is_version else None
    return Publication(ProductChange(identity.sku, origin=origin, problems=[problem]), version)


def _publication(line: _Line, origin: Origin) -> Publication:
    sku = line.sku.strip()
    if line.deleted:
        return _with_changes(ProductChange(sku, Action.DELETE, origin=origin), line)

    defaults = line.attributes or {}
    if line.status is not msgspec.UNSET:  # type: ignore[comparison-overlap]
        defaults["status"] = line.status

    associations = line.associations or {}
    change = ProductChange(
        sku,
        type_id=line.type_id,
        attribute_set=line.family,
        values={ADMIN: defaults} | line.stores,
        websites=_read(line.channels),
        categories=_read(line.categories),
        stock=line.stock,
        images=_read(line.images),
        links={kind: links for kind, given in associations.items() if (links := _read(given))},
        origin=origin,
    )
    for name in _SAME_NAME:
        if (given := getattr(line, name)) is not None:
            setattr(change, name, _read(given))
    return _with_changes(change, line)


def _once(changes: list[PendingChange]) -> dict[str, int]:
    """Tell a receiver that applies whole lines which version set each stock value."""
    once: dict[str, int] = {}
    for pending in changes:
        change = pending.change
        effects = [f"stock.{column}" for column in change.stock]
        if sources := change.sources:
            effects += [f"source.{item.source}" for item in (*sources.put, *sources.remove)]
            effects += ["sources"] if sources.exact else []
        effects += [] if change.action is Action.UPSERT else ["replace"]
        once |= dict.fromkeys(effects, pending.version)
    return once


def _with_changes(product: ProductChange, line: _Line) -> Publication:
    """A line without `changes` is applied whole, and its stock once."""
    if line.changes or line.version is None:
        return Publication(product, line.version, line.changes, line.urgent)

    def pending(version: int, change: ProductChange) -> PendingChange:
        return PendingChange(version, datetime.now(UTC), change, can_create=True)

    stock_versions: dict[str, int] = {}
    for effect, version in line.once.items():
        field = "product.sources" if effect.startswith("source") else effect
        stock_versions[field] = max(version, stock_versions.get(field, 0))

    rest = without(product, stock_versions)
    changes = [
        pending(stock_versions[field], only(product, [field]))
        for field in flatten(product)
        if field in stock_versions
    ]
    if version := line.once.get("replace", 0):
        changes.insert(0, pending(version, ProductChange(product.sku, Action.DELETE)))
    return Publication(product, line.version, [*changes, pending(line.version, rest)])


def _written(members: Members[Member]) -> list[Member] | Members[Member]:
    is_complete = members.exact and members.put
    return members.put if is_complete or members == Members() else members


def _read(given: list[Member] | Members[Member] | None) -> Members[Member] | None:
    """As in a supplier's file, an empty list changes nothing and any other replaces."""
    if isinstance(given, list):
        return Members(given, exact=True) if given else None
    return given
