"""A request's language, and texts in it. English is the source language."""

import re
from collections.abc import Iterable

from babel import negotiate_locale
from fastapi import Request
from msgspec.structs import replace
from starlette.requests import HTTPConnection

from skuway.product.message import Message, Template
from skuway.product.problem import Problem
from skuway.web.catalogs import message_translations

LANGUAGES = ["en", "fr"]
LANGUAGE_COOKIE = "skuway_language"


def N_(text: str) -> str:  # noqa: N802
    """Marks a text that is translated where it is shown."""
    return text


def language_of(request: HTTPConnection) -> str:
    """The language that the person chose, else the first of the browser's that we speak."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("accept-language", ""))
    chosen = request.cookies.get(LANGUAGE_COOKIE, "")
    return (negotiate_locale([chosen, *accepted], LANGUAGES) or "en").lower()


def translate_sentence(text: str, language: str) -> str:
    """A plain text is looked up whole, as one without values. What is not found stays English."""
    known = message_translations(language)
    template = text.template if isinstance(text, Message) else Template(str(text))
    return template.render(lambda english: known.get(english, english))


def translated(request: Request, problems: Iterable[Problem]) -> list[Problem]:
    language = language_of(request)
    return [
        replace(
            problem,
            cause=translate_sentence(problem.cause, language),
            remedy=translate_sentence(problem.remedy, language),
        )
        for problem in problems
    ]
