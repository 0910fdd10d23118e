"""Every text of the web app has its French. A failure prints the entries to add to `fr.po`."""

import json
import re
from pathlib import Path

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file

from skuway.web.catalogs import catalogs, read_catalog
from skuway.web.features import FEATURES, WEB

PLACEHOLDER = re.compile(r"%\((\w+)\)[sd]")
METHODS = {".py": "python", ".html": "jinja2.ext:babel_extract", ".js": "javascript"}
OPTIONS = {"trimmed": "true", "silent": "false", "parse_template_string": True}


def owner_of(path: Path):
    first = path.relative_to(WEB).parts[0]
    return first if first in FEATURES else "shell"


def texts_of(owner):
    for path in sorted(WEB.rglob("*")):
        if path.suffix in METHODS and "vendor" not in path.parts and owner_of(path) == owner:
            found = extract_from_file(METHODS[path.suffix], path, DEFAULT_KEYWORDS, (), OPTIONS)
            yield from (text for _line, text, _comments, _context in found)


def entry_for(text):
    quoted = [json.dumps(form, ensure_ascii=False) for form in forms(text)]
    if len(quoted) == 1:
        return f'msgid {quoted[0]}\nmsgstr ""\n'
    return f'msgid {quoted[0]}\nmsgid_plural {quoted[1]}\nmsgstr[0] ""\nmsgstr[1] ""\n'


def forms(text):
    return [text] if isinstance(text, str) else list(text[:2])


def has_french(text):
    found = filter(None, (catalog.get(forms(text)[0]) for catalog in catalogs("fr").values()))
    return any(all(forms(each.string)) and forms(each.id) == forms(text) for each in found)


@pytest.mark.parametrize("owner", ["shell", *FEATURES])
def test_every_text_has_its_french(owner):
    missing = [entry_for(text) for text in dict.fromkeys(texts_of(owner)) if not has_french(text)]

    if missing:
        pytest.fail("\n".join(["No French for:\n", *missing]), pytrace=False)


@pytest.mark.parametrize(
    "path", sorted(WEB.rglob("*.po")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_the_french_keeps_the_placeholders_of_the_english(path):
    for message in filter(lambda message: message.id, read_catalog(path)):
        english, french = forms(message.id)[-1], forms(message.string)[-1]
        assert set(PLACEHOLDER.findall(french)) == set(PLACEHOLDER.findall(english)), english
        if PLACEHOLDER.search(english) or path.parent.name != "fr":
            assert "%" not in PLACEHOLDER.sub("", french).replace("%%", ""), f"Write %%: {french}"
