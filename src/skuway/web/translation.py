"""English is the source language, and each feature's `fr.po` holds its French."""

import io
import re
from dataclasses import dataclass
from functools import cache, lru_cache

from babel import negotiate_locale
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations
from starlette.requests import HTTPConnection

from skuway.web.features import WEB, parts_named

LANGUAGES = ["en", "fr"]
LANGUAGE_COOKIE = "skuway_language"

PLACEHOLDER = re.compile(r"%\((\w+)\)[sd]")
LONGEST_SENTENCE = 1000


def N_(text: str) -> str:  # noqa: N802
    """Marks a text that is translated where it is shown."""
    return text


def language_of(request: HTTPConnection) -> str:
    """The language that the person chose, else the first of the browser's that we speak."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("accept-language", ""))
    chosen = request.cookies.get(LANGUAGE_COOKIE, "")
    return (negotiate_locale([chosen, *accepted], LANGUAGES) or "en").lower()


@cache
def catalog(language: str) -> Catalog:
    """Every feature's messages. Where two translate one text, the frame's comes first."""
    merged = Catalog(language, fuzzy=False)
    for path in [*WEB.glob(f"{language}.po"), *parts_named(f"{language}.po").values()]:
        with path.open("rb") as file:
            for message in read_po(file, abort_invalid=True):
                if message.id:
                    merged[message.id] = message
    return merged


@cache
def translations(language: str) -> Translations:
    compiled = io.BytesIO()
    write_mo(compiled, catalog(language))
    compiled.seek(0)
    return Translations(compiled)


@dataclass(frozen=True)
class Sentence:
    """A message with placeholders, as a pattern that finds their values again."""

    english: re.Pattern[str]
    translated: str


@cache
def sentences(language: str) -> list[Sentence]:
    """Those with the most fixed text come first, so that the closest one matches."""
    pairs = [
        (message.id, message.string)
        for message in catalog(language)
        if isinstance(message.id, str) and isinstance(message.string, str)
        if message.id.endswith(".") and PLACEHOLDER.search(message.id)
    ]
    pairs.sort(key=lambda pair: -len(PLACEHOLDER.sub("", pair[0])))
    return [Sentence(pattern_of(english), translated) for english, translated in pairs]


def pattern_of(message: str) -> re.Pattern[str]:
    pattern, seen = "", set()
    for index, piece in enumerate(PLACEHOLDER.split(message)):
        if index % 2 == 0:
            pattern += re.escape(piece.replace("%%", "%"))
        else:
            pattern += f"(?P={piece})" if piece in seen else f"(?P<{piece}>.*?)"
            seen.add(piece)
    return re.compile(pattern, re.DOTALL)


def translate_sentence(text: str, language: str) -> str:
    """Translates a text that was put together in English, such as a problem's cause.

    Such texts are stored, and shown long after, to readers of either language. One that no
    message matches stays English.
    """
    if language == "en" or not text or len(text) > LONGEST_SENTENCE:
        return text
    return _translate(text, language)


@lru_cache(maxsize=4096)
def _translate(text: str, language: str) -> str:
    if (translated := translations(language).gettext(text)) != text:
        return translated.replace("%%", "%")

    for sentence in sentences(language):
        if match := sentence.english.fullmatch(text):
            return sentence.translated % match.groupdict()

    first, separator, rest = text.partition(". ")
    return (
        f"{_translate(f'{first}.', language)} {_translate(rest, language)}" if separator else text
    )
