"""Texts for people, kept as a template and its values so that they can be shown in any language."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Self

from msgspec import DecodeError, Struct
from msgspec.json import decode, encode

PLACEHOLDER = re.compile(r"%\((\w+)\)[sd]|%%")

_SEPARATOR = "\x1e"
"""Ends a stored message's English text. The template follows, if it has values."""


class Template(Struct, frozen=True, array_like=True):
    text: str
    values: "tuple[tuple[str, str | Template], ...]" = ()

    def render(self, translate: Callable[[str], str] = str) -> str:
        if not self.values:
            return translate(self.text)
        values = {
            name: value if isinstance(value, str) else value.render(translate)
            for name, value in self.values
        }
        text = translate(self.text)
        return PLACEHOLDER.sub(lambda found: values[found[1]] if found[1] else "%", text)

    def edited(self, edit: Callable[[str], str]) -> "Template":
        values = tuple(
            (name, edit(value) if isinstance(value, str) else value.edited(edit))
            for name, value in self.values
        )
        return Template(self.text, values)


class Message(str):
    """The English text, which remembers how it was made: `Message("No job %(id)s.", id=7)`.

    Babel extracts the first argument, so write it as a literal. A value that is itself a Message
    is translated too; any other is shown as it is. An f-string or a slice gives plain text.
    """

    template: Template

    def __new__(cls, text: str, /, **values: object) -> Self:
        pairs = tuple((name, _as_value(value)) for name, value in values.items())
        return cls.of(Template(english(text), pairs))

    @classmethod
    def of(cls, template: Template) -> Self:
        message = super().__new__(cls, template.render())
        message.template = template
        return message

    def __str__(self) -> Self:
        """So that `str(error)` gives the Message that the error was raised with."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Message.of, (self.template,)


def joined(parts: Iterable[object], separator: str = " ") -> Message:
    """Join as `str.join` does, leaving out empty parts and keeping each translatable."""
    values = {f"part{number}": part for number, part in enumerate(filter(None, parts))}
    text = separator.join(f"%({name})s" for name in values)
    return Message.of(Template(text, tuple((name, _as_value(one)) for name, one in values.items())))


def either(choices: Iterable[object]) -> str:
    *others, last = choices
    if not others:
        return str(last)
    return Message("%(others)s or %(last)s", others=joined(others, ", "), last=last)


def english(text: str) -> str:
    """Return a plain `str`, for a library that takes no subclass."""
    return str.__str__(text)


def edited(text: str, edit: Callable[[str], str]) -> str:
    """Apply `edit` to a text. A message stays one if it is enough to edit its values."""
    result = edit(english(text))
    if result == text:
        return text
    if isinstance(text, Message) and (message := Message.of(text.template.edited(edit))) == result:
        return message
    return result


def to_stored(text: str) -> str:
    """The English comes first, so that SQL can search it."""
    if not (isinstance(text, Message) and text):
        return english(text)
    return f"{text}{_SEPARATOR}{template_json(text) if text.template.values else ''}"


def from_stored(stored: str) -> str:
    text, found, template = stored.rpartition(_SEPARATOR)
    if not found or isinstance(stored, Message):
        return stored
    message = with_template(text, template) if template else Message(text)
    return message if isinstance(message, Message) else stored


def template_json(text: str) -> str:
    return encode(text.template).decode() if isinstance(text, Message) and text else ""


def with_template(text: str, template: str) -> str:
    """Return the text as a Message, if the template is one that gives it."""
    try:
        message = Message.of(decode(template, type=Template))
    except (DecodeError, KeyError, RecursionError):
        return text
    return message if message == text else text


def _as_value(value: object) -> str | Template:
    text = str(value)
    if isinstance(text, Message):
        return text.template
    # JSON cannot hold the stray bytes of a file name.
    return english(text) if text.isascii() else text.encode(errors="replace").decode()
