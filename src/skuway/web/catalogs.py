"""The message catalogs: each feature's `fr.po` holds its French."""

import io
from functools import cache
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations

from skuway.web.features import WEB, parts_named

# Babel would give French a third form, for whole millions.
PLURAL_FORMS = {"en": "nplurals=2; plural=(n != 1);", "fr": "nplurals=2; plural=(n > 1);"}

SHELL = ""
"""Stands where a feature's name would, for the texts that belong to none."""


def read_catalog(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


@cache
def catalogs(language: str) -> dict[str, Catalog]:
    paths = {SHELL: WEB / f"{language}.po", **parts_named(f"{language}.po")}
    return {feature: read_catalog(path) for feature, path in paths.items() if path.exists()}


@cache
def translations(language: str, feature: str) -> Translations:
    """The feature's own come first: "Created" is one word over dates and another over counts."""
    merged = Catalog(language, fuzzy=False)
    merged.mime_headers = [("Plural-Forms", PLURAL_FORMS[language])]
    for _, catalog in sorted(catalogs(language).items(), key=lambda each: each[0] != feature):
        for message in catalog:
            if message.id and message.id not in merged:
                merged[message.id] = message

    compiled = io.BytesIO()
    write_mo(compiled, merged)
    compiled.seek(0)
    return Translations(compiled)


@cache
def message_translations(language: str) -> dict[str, str]:
    """For each Message, whichever package makes it, and for Magento's own labels."""
    stored = map(read_catalog, sorted(WEB.glob(f"stored_texts/{language}/*.po")))
    return {
        message.id: str(message.string)
        for catalog in (*catalogs(language).values(), *stored)
        for message in catalog
        if message.id and isinstance(message.id, str)
    }
