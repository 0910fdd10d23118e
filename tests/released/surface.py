"""What programs may rely on: the commands, settings and routes that the user docs show.

`surface.txt` records them, one fact a line. Running this module adds today's facts to it.
"""

import re
import tempfile
from pathlib import Path

import typer

from skuway.cli.app import app
from skuway.runtime.settings.catalogue import settings_tables
from skuway.runtime.storage.installation import Installation
from skuway.web.app import create_app

RECORD = Path(__file__).with_name("surface.txt")
ROOT = Path(__file__).parents[2]


def recorded():
    return set(RECORD.read_text(encoding="utf-8").splitlines())


def current():
    """Every fact of the product, whether the docs show it or not."""
    return {*_commands("skuway", typer.main.get_command(app)), *_settings(), *_routes()}


def documented(facts, root=ROOT):
    """The facts whose every name stands in the code samples and code spans of one page."""
    files = {root / "README.md", *root.glob("docs/**/*.md")} - {root / "docs/architecture.md"}
    pages = [_CodeOfPage(file.read_text(encoding="utf-8")) for file in files]
    return {fact for fact in facts if any(page.shows(fact) for page in pages)}


class _CodeOfPage:
    def __init__(self, text):
        self._code = " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))
        self._words = {*re.findall(r"[\w-]+", self._code), *re.findall(r"\w+", self._code)}

    def shows(self, fact):
        kind, *rest = fact.split()
        if kind == "setting":
            return self._words.issuperset(rest[0].split("."))
        if kind == "skuway":
            # An option's or argument's choices are promised with it.
            command, *parameter = re.split(r" (--?[\w-]+|<\d>).*", " ".join(rest))
            flags = [one for one in parameter if one.startswith("-")]
            return self._words.issuperset(command.split()[:1] + flags if flags else command.split())

        # A page may shorten a list of routes to their last parts, so the parts are looked for.
        path, *detail = rest
        if detail and f"{{{detail[-1]}}}" in path:
            return False
        parts = re.findall(r"[/.]([\w-]+)", path)
        names = re.findall(r"[\w-]+", detail[-1]) if detail else []
        parts = parts[1:] or parts  # A page may leave out /api and /rest.
        return f"/{parts[0]}" in self._code and self._words.issuperset(parts + names)


def _commands(name, command):
    yield name
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    for parameter in command.params:
        is_argument = parameter in arguments
        spellings = [*parameter.opts, *parameter.secondary_opts]
        for spelling in [f"<{arguments.index(parameter) + 1}>"] if is_argument else spellings:
            yield f"{name} {spelling}"
            for choice in getattr(parameter.type, "choices", ()):
                yield f"{name} {spelling} {choice}"

    if hasattr(command, "list_commands"):
        for inner in command.list_commands(None):
            yield from _commands(f"{name} {inner}", command.get_command(None, inner))


def _settings():
    for table in settings_tables():
        for setting in table.settings:
            yield "setting " + f"{table.name}.{setting.key}".lstrip(".")


def _routes():
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation.open(_empty_settings(folder)) as installation,
    ):
        description = create_app(installation).openapi()

    schemas = description["components"]["schemas"]
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            yield route
            yield from (f"{route} takes {one['name']}" for one in operation.get("parameters", ()))
            yield from _body(f"{route} takes", operation.get("requestBody", {}), schemas)
            for status, reply in operation["responses"].items():
                if status.startswith("2"):
                    yield from _body(f"{route} gives {status}", reply, schemas)


def _empty_settings(folder):
    file = Path(folder, "skuway.toml")
    file.touch()
    return file


def _body(subject, body, schemas):
    for content in body.get("content", {}).values():
        if members := sorted(set(_members(content.get("schema", {}), schemas, ()))):
            yield from (f"{subject} .{member}" for member in members)


def _members(schema, schemas, within):
    """Yield the path of each member. A record that holds its own kind is followed once."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        if name not in within:
            yield from _members(schemas[name], schemas, (*within, name))
        return

    for key, inner in schema.get("properties", {}).items():
        yield key
        yield from (f"{key}.{member}" for member in _members(inner, schemas, within))
    for inner in [
        *schema.get("anyOf", ()),
        schema.get("items"),
        schema.get("additionalProperties"),
    ]:
        if isinstance(inner, dict):
            yield from _members(inner, schemas, within)


if __name__ == "__main__":
    lines = sorted(recorded() | documented(current()))
    RECORD.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
