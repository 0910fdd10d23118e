"""The manual, where it can be held against the product."""

import re
from pathlib import Path

import pytest
import typer

from skuway.cli.app import app
from skuway.product import limits

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
UNITS = {"": 1, " KB": 1024, " MB": limits.MEGABYTE}


def test_each_limit_is_stated_as_it_is_enforced():
    page = (ROOT / "docs/reference/limits.md").read_text()
    stated = {
        name: int(number.replace(",", "")) * UNITS[unit]
        for name, number, unit in re.findall(r"^\| `(\w+)` \| ([\d,]+)( \wB|) \|", page, re.M)
    }

    enforced = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert stated | {"MEGABYTE": limits.MEGABYTE} == enforced


def test_each_command_is_listed():
    page = (ROOT / "docs/reference/commands.md").read_text()
    commands = typer.main.get_command(app).list_commands(None)

    assert [name for name in commands if not re.search(rf"`{name}[` ]", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_link_is_broken(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{path}#{anchor}")

    assert broken == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
