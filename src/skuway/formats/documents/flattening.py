"""A record's nested and repeated values, as cells under column names."""

import re
from html import escape
from typing import Self

from skuway.formats.documents.nodes import Node

KEY = "@key"
"""The column that holds a record's own name, where records stand under their SKUs."""
VALUE = "value"
"""The column that holds a record's own text."""

_NAMING_ATTRIBUTES = frozenset(("name", "key", "code", "label", "type", "lang", "language", "id"))
_NAMING_MEMBERS = (
    "name",
    "key",
    "code",
    "attribute_code",
    "label",
    "type",
    "lang",
    "language",
    "fname",
    "price_type",
)
_VALUE_MEMBERS = (
    "value",
    "values",
    "text",
    "amount",
    "option",
    "options",
    "fvalue",
    "price_amount",
)
_HTML = frozenset(("p", "br", "ul", "ol", "div", "strong", "em", "span", "h1", "h2", "h3", "h4"))
_PREFIX = re.compile(r"(^|/)(?:[^/:]+:|@)")


class ListCell(str):
    """A value that a record repeats. As text, its members are joined by bars."""

    members: tuple[str, ...]

    @classmethod
    def of(cls, members: list[str]) -> Self:
        cell = cls("|".join(members))
        cell.members = tuple(members)
        return cell


class Flattened:
    def __init__(self, node: Node, prefix: str = "") -> None:
        self._values: dict[str, list[str]] = {}
        self._named: dict[str, list[str]] = {}
        for attribute, value in node.attributes.items():
            self._values[f"{prefix}@{attribute}"] = [value.strip()]
        if text := node.text:
            self._values[prefix + VALUE] = [text]
        for child in node.children:
            self._add(child, prefix + child.name)

    @property
    def cells(self) -> dict[str, str]:
        """By path: `price`, `price/@currency`, `images/image`."""
        return _cells(self._values)

    @property
    def named_cells(self) -> dict[str, str]:
        """The values that carry their own name, once more under that: `param/Color`."""
        return _cells(self._named)

    def _add(self, node: Node, path: str) -> None:
        children = node.children
        text = node.text
        if children and (text or all(child.name in _HTML for child in children)):
            text, children = "".join(map(markup, node.content)).strip(), []

        if not children:
            self._values.setdefault(path, []).append(text)
        for attribute, value in node.attributes.items():
            self._values.setdefault(f"{path}/@{attribute}", []).append(value.strip())
            # An id that is a number tells one value from another, and names no column.
            is_name = attribute in _NAMING_ATTRIBUTES and not (
                attribute == "id" and value.isdigit()
            )
            if is_name and (named := text or node.attributes.get(VALUE)):
                self._named.setdefault(f"{path}/{value.strip()}", []).append(named)

        for child in children:
            self._add(child, f"{path}/{child.name}")
        if children:
            self._add_pair(node, children, path)

    def _add_pair(self, node: Node, children: list[Node], path: str) -> None:
        values = [one.text for one in children if one.name.lower() in _VALUE_MEMBERS]
        if values:
            members = node.attributes | {one.name.lower(): one.text for one in children}
            if name := next(filter(None, map(members.get, _NAMING_MEMBERS)), None):
                self._named.setdefault(f"{path}/{name}", []).extend(values)


def members_of(cell: str) -> tuple[str, ...]:
    return cell.members if isinstance(cell, ListCell) else (cell,) if cell.strip() else ()


def loose_name(column: str) -> str:
    """Return a path without what people leave out or write otherwise: `g:`, `@`, dots."""
    return _PREFIX.sub(r"\1", column.replace(".", "/").strip("/"))


def markup(part: Node | str) -> str:
    """Write a node as XML."""
    if isinstance(part, str):
        return escape(part, quote=False)
    tag = part.name + "".join(f' {key}="{escape(one)}"' for key, one in part.attributes.items())
    inner = "".join(map(markup, part.content))
    return f"<{tag}>{inner}</{part.name}>" if inner else f"<{tag}/>"


def _cells(values: dict[str, list[str]]) -> dict[str, str]:
    return {path: found[0] if len(found) == 1 else _one(found) for path, found in values.items()}


def _one(values: list[str]) -> str:
    distinct = list(dict.fromkeys(filter(None, values)))
    return ListCell.of(distinct) if len(distinct) > 1 else distinct[0] if distinct else ""
