"""A request's language, and texts in it. English is the source language."""

import re
from collections.abc import Iterable

from babel import negotiate_locale
from fastapi import Request
from msgspec.structs import replace
from starlette.requests import HTTPConnection

from skuway.product.problem import Problem
from skuway.web import sentences

LANGUAGES = ["en", "fr"]
LANGUAGE_COOKIE = "skuway_language"

LONGEST_TEXT = 2000


def N_(text: str) -> str:  # noqa: N802
    """Marks a text that is translated where it is shown."""
    return text


def language_of(request: HTTPConnection) -> str:
    """The language that the person chose, else the first of the browser's that we speak."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("accept-language", ""))
    chosen = request.cookies.get(LANGUAGE_COOKIE, "")
    return (negotiate_locale([chosen, *accepted], LANGUAGES) or "en").lower()


def translate_sentence(text: str, language: str) -> str:
    """For a text that was put together in English. What no message matches stays English."""
    if language == "en" or not text or len(text) > LONGEST_TEXT:
        return text
    return sentences.translate(str(text), language)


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
