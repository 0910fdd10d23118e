"""Translating what was put together in English, such as a problem's cause or a job's title.

Such a text is stored, and shown long after to readers of either language. So it is matched
against the catalogs' messages, whose placeholders find its values again.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain

from babel.messages.catalog import Catalog

from skuway.web.catalogs import catalogs, read_catalog
from skuway.web.features import WEB

PLACEHOLDER = re.compile(r"%\((\w+)\)[sd]")
NESTED = re.compile(r"cause|reason|remedy|words\d?")
"""A placeholder of such a name holds our words, which are translated too, and not a user's."""

PLACE = re.compile(
    r'(?P<file>[^":]+\.\w{3,5})(, (?P<unit>row|line|item) (?P<row>\d+))?'
    r"(?P<rest>( \(SKU [^)]*\))?(, [\w.]+)?: )"
)
"""Where a problem stands, as it is written before its cause."""


@dataclass(frozen=True)
class Sentence:
    pieces: list[str]
    """The fixed English text, around the placeholders."""
    names: list[str]
    translated: str

    def values_in(self, text: str) -> dict[str, str] | None:
        """Each value ends where the next piece first shows, so a long text costs little."""
        first, *middle, last = self.pieces
        if not text.startswith(first) or not text[len(first) :].endswith(last):
            return None
        # "Load %(file)s" is a title, and no start of a sentence.
        if text.endswith(".") and not last and not self.pieces[-2].endswith(": "):
            return None

        values, rest = [], text[len(first) : len(text) - len(last)]
        for piece in middle:
            value, found, rest = rest.partition(piece)
            if not found:
                return None
            values.append(value)
        return dict(zip(self.names, [*values, rest], strict=True))


@cache
def messages(language: str) -> dict[str, str]:
    """Those of the packages below the web app, and the features' labels and whole sentences."""
    stored = [read_catalog(path) for path in sorted(WEB.glob(f"stored_texts/{language}/*.po"))]
    shown = {
        english: translated
        for english, translated in _singular_messages(catalogs(language).values())
        if english.endswith(".") or not PLACEHOLDER.search(english)
    }
    return shown | dict(_singular_messages(stored))


def _singular_messages(found: Iterable[Catalog]) -> Iterator[tuple[str, str]]:
    for message in chain.from_iterable(found):
        if message.id and isinstance(message.id, str):
            yield message.id, str(message.string)


@cache
def sentences(language: str) -> list[Sentence]:
    """Those with the most fixed text come first, so that the closest one matches."""
    found = [
        Sentence([piece.replace("%%", "%") for piece in parts[::2]], parts[1::2], translated)
        for english, translated in messages(language).items()
        if len(parts := PLACEHOLDER.split(english)) > 1 and all(parts[2:-1:2])
    ]
    return sorted(found, key=lambda sentence: -len("".join(sentence.pieces)))


@lru_cache(maxsize=4096)
def translate(text: str, language: str) -> str:
    """Takes the text apart at the first full stop that leaves a known sentence before it."""
    if place := PLACE.match(text):
        row = f", {translate(place['unit'], language)} {place['row']}" if place["row"] else ""
        return f"{place['file']}{row}{place['rest']}{translate(text[place.end() :], language)}"

    stops = [match.end() for match in re.finditer(r"[.?](?= [A-Z\"])", text)]
    for stop in [*stops, len(text)]:
        head, rest = text[:stop], text[stop + 1 :]
        if (translated := _translate_one(head, language)) is not None:
            return f"{translated} {translate(rest, language)}" if rest else translated

    # An unknown sentence, or the field that stands before a cause.
    parts = re.split(r"(?<=[.:]) ", text, maxsplit=1)
    return text if len(parts) == 1 else f"{parts[0]} {translate(parts[1], language)}"


def _translate_one(text: str, language: str) -> str | None:
    if whole := messages(language).get(text.replace("%", "%%")):
        return whole.replace("%%", "%")

    for sentence in sentences(language):
        if (values := sentence.values_in(text)) is not None:
            return sentence.translated % {
                name: translate(value, language) if NESTED.fullmatch(name) else value
                for name, value in values.items()
            }
    return None
