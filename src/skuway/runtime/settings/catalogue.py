"""Every setting with its default and meaning, and the commented file made from them."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from skuway.runtime.settings.root import Settings

_HEAD = """\
# Skuway's settings. Every key is optional: remove the # before the ones you need.
# A variable such as SKUWAY_SHOP__DATABASE overrides a key. Relative paths start at this file.
# Run `skuway doctor` after a change.
"""

_TENANTS = """\
# The top level is the tenant `default`. Another has its own exchange and its own sections,
# apart from [web] and [worker], and inherits nothing.
# [tenants.outlet]
# exchange = "sftp://user@files.example/outlet"
# shop.database = "mysql://user:password@host:3306/outlet"
"""


@dataclass(frozen=True)
class Setting:
    key: str
    meaning: str
    default: str | None
    """As TOML. None where the key is unset."""
    example: str | None


@dataclass(frozen=True)
class SettingsTable:
    name: str
    meaning: str
    settings: list[Setting]


def settings_tables(model: type[BaseModel] = Settings, name: str = "") -> Iterator[SettingsTable]:
    """Yield the top level, which has no name, and then each section."""
    sections: dict[str, type[BaseModel]] = {}
    settings = []
    for key, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            sections[f"{name}.{key}".lstrip(".")] = field.annotation
        elif key != "tenants":
            settings.append(_setting(key, field))

    yield SettingsTable(name, (model.__doc__ or "").partition("\n")[0], settings)
    for section_name, section in sections.items():
        yield from settings_tables(section, section_name)


def commented_file() -> str:
    blocks = [_HEAD]
    for table in settings_tables():
        lines = [_comment(table.meaning), f"[{table.name}]", ""] if table.name else []
        for setting in table.settings:
            unset = setting.example and setting.default in (None, "[]", "{}")
            lines.append(_comment(f"{setting.meaning} For example:" if unset else setting.meaning))
            lines.append(f"# {setting.key} = {setting.example if unset else setting.default}\n")
        blocks.append("\n".join(lines))
    return "\n".join([*blocks, _TENANTS])


def _setting(key: str, field: FieldInfo) -> Setting:
    default = field.get_default(call_default_factory=True)
    return Setting(
        key,
        " ".join((field.description or "").split()),
        None if default is None else _toml(to_jsonable_python(default)),
        _toml(field.examples[0]) if field.examples else None,
    )


def _toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)} = {_toml(inner)}" for key, inner in value.items())
        return "{" + ", ".join(pairs) + "}"
    return json.dumps(value, ensure_ascii=False)


def _comment(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="# ", subsequent_indent="# ")
