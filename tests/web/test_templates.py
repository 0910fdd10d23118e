"""What the content security policy would block without a word, on a page that no test opens."""

import re

from skuway.web.features import WEB

TEMPLATES = {path: path.read_text(encoding="utf-8") for path in WEB.rglob("*.html")}
SCRIPTS = {
    path: path.read_text(encoding="utf-8")
    for path in WEB.rglob("*.js")
    if "vendor" not in path.parts
}


def files_with(pattern, files):
    assert files
    return [str(path.relative_to(WEB)) for path, text in files.items() if re.search(pattern, text)]


def test_no_template_holds_a_script_or_a_style():
    inline = r'<script(?![^>]*(src=|type="application/json"))|<style|\s(style|on[a-z]+)="'

    assert files_with(inline, TEMPLATES) == []


def test_no_page_loads_anything_from_another_site():
    assert files_with(r'<(script|link|img)[^>]*="(https?:)?//', TEMPLATES) == []
    assert files_with(r'(from |import\(|import )"(https?:)?//', SCRIPTS) == []


def test_no_text_is_put_into_a_page_as_markup():
    assert files_with(r"\|\s*safe\b|autoescape false", TEMPLATES) == []
    assert files_with(r"(inner|outer)HTML\s*\+?=[^=]|insertAdjacentHTML", SCRIPTS) == []
