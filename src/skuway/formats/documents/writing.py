"""Writes some of a document's records as a document of the same kind."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from skuway.formats.documents.document import Document
from skuway.formats.documents.flattening import markup
from skuway.formats.documents.nodes import Node, Record
from skuway.formats.files import codec
from skuway.formats.numbers import NumberCell


def write_records(document: Document, records: Iterable[Record], path: Path) -> None:
    encoding = codec(document.encoding, document.name).removesuffix("-sig")
    top = Node("", {}, [])
    copies: dict[int, tuple[Node, Node]] = {}
    for record in records:
        parent = top
        for ancestor in record.ancestors:
            if id(ancestor) not in copies:
                copy = Node(ancestor.name, ancestor.attributes, ancestor.content.copy())
                copies[id(ancestor)] = ancestor, copy
                parent.content.append(copy)
            parent = copies[id(ancestor)][1]
        parent.content.append(record.node)

    with path.open("w", encoding=encoding, errors="xmlcharrefreplace") as file:
        if document.is_xml:
            file.write(f'<?xml version="1.0" encoding="{encoding}"?>\n')
            file.writelines(markup(_with_prefixes(root)) for root in top.children)
        else:
            _write_json(top.children, file)


def _with_prefixes(root: Node) -> Node:
    """Declare the prefixes that the names have. Readers go by those, and not by the URIs."""
    prefixes, nodes = set(), [root]
    while nodes:
        node = nodes.pop()
        prefixes.add(node.name.rpartition(":")[0])
        nodes += node.children
    declared = {f"xmlns:{prefix}": f"urn:{prefix}" for prefix in sorted(prefixes) if prefix}
    return Node(root.name, root.attributes | declared, root.content)


def _write_json(nodes: list[Node], file: IO[str]) -> None:
    """Write one node as a value, and several as an array."""
    file.write("[" * (len(nodes) != 1))
    for index, node in enumerate(nodes):
        file.write(",\n" * bool(index))
        members: dict[str, list[Node]] = {}
        for child in node.children:
            members.setdefault(child.name, []).append(child)
        for position, (name, values) in enumerate(members.items()):
            file.write(f"{', ' if position else '{'}{json.dumps(name)}: ")
            _write_json(values, file)
        text = node.text
        file.write("}" if members else text if isinstance(text, NumberCell) else json.dumps(text))
    file.write("]" * (len(nodes) != 1))
