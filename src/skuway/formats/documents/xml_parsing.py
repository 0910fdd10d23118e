"""XML, streamed into a builder. Nothing that a document names is ever fetched or opened."""

import codecs
import re
from collections.abc import Iterator, Mapping
from typing import IO

from lxml import etree

from skuway.formats.documents.nodes import Builder
from skuway.formats.files import codec, wrong_encoding
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

_CHUNK_BYTES = 64 * 1024
_DECLARATION = re.compile(rb"<\?xml[^>]*encoding\s*=\s*[\"']([\w.:-]+)")


def parse_xml(
    stream: IO[bytes], name: str, builder: Builder, encoding: str = "utf-8"
) -> Iterator[None]:
    """Yield after each chunk. An `encoding` other than UTF-8 overrides the document's own."""
    chunk = stream.read(_CHUNK_BYTES)
    encoding = _encoding(chunk, name, encoding)
    decoder = codecs.getincrementaldecoder(codec(encoding, name))()
    target = _Target(builder)
    parser = etree.XMLParser(
        target=target,  # type: ignore[arg-type]
        encoding="utf-8",
        resolve_entities="internal",  # type: ignore[arg-type]
        load_dtd=False,
        no_network=True,
    )

    is_read, tail = False, ""
    try:
        parser.feed((tail := decoder.decode(chunk).lstrip()).encode())
        while chunk := stream.read(_CHUNK_BYTES):
            target.unparsed_bytes += len(chunk)
            if target.unparsed_bytes > limits.PRODUCT_BYTES:
                raise _bad_xml(Message("a tag or a text has no end"), Origin(name))
            parser.feed((text := decoder.decode(chunk)).encode())
            tail = tail[-1000:] + text
            yield
        is_read = True
        parser.close()
    except UnicodeError as error:
        raise wrong_encoding(name, encoding) from error
    except etree.XMLSyntaxError as error:
        origin = Origin(name, error.lineno or None, "line")
        if is_read and not tail.rstrip().endswith(f"</{target.root}>"):
            raise _cut_short(origin) from error
        raise _bad_xml(error.msg.partition(", line")[0].strip(" .\n"), origin) from error

    # With a target, lxml only logs what it could read past, such as an unknown entity.
    for entry in parser.feed_error_log:
        if "ENTITY" in entry.type_name:
            raise _bad_xml(entry.message.strip(" .\n"), Origin(name, entry.line, "line"))
    if target.depth:
        raise _cut_short(Origin(name))


def _encoding(start: bytes, name: str, given: str) -> str:
    if codec(given, name) != "utf-8-sig":
        return given
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    declared = match[1].decode() if (match := _DECLARATION.match(start.lstrip())) else given
    # As in browsers: what is called Latin-1 is written with Windows' € and quotes.
    return "cp1252" if codec(declared, name) == "iso8859-1" else declared


def _bad_xml(reason: str, origin: Origin) -> Unreadable:
    cause = Message("This is not valid XML: %(reason)s.", reason=reason)
    return Unreadable(Problem("bad_xml", cause, origin=origin))


def _cut_short(origin: Origin) -> Unreadable:
    cause, remedy = Message("The XML is cut short."), Message("Send all of it again.")
    return Unreadable(Problem("cut_short", cause, remedy, origin=origin))


class _Target:
    """Gives elements their names as written, such as `g:price`, and attributes their local ones."""

    def __init__(self, builder: Builder) -> None:
        self.depth = 0
        self.root = ""
        self.unparsed_bytes = 0
        self.data = builder.data
        self._builder = builder
        self._prefixes: dict[str, str] = {}

    def start_ns(self, prefix: str | None, uri: str) -> None:
        if len(self._prefixes) < limits.COLUMNS:
            self._prefixes.setdefault(uri, f"{prefix}:" if prefix else "")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag[0] == "{":
            uri, _, local_name = tag[1:].rpartition("}")
            tag = self._prefixes.get(uri, "") + local_name
        self.root = self.root or tag
        self.depth += 1
        self.unparsed_bytes = 0
        self._builder.start(tag, {key.rpartition("}")[2]: one for key, one in attributes.items()})

    def end(self, tag: str) -> None:
        self.depth -= 1
        self._builder.end()

    def close(self) -> None:
        pass
