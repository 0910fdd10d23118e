"""Texts for people, kept as a template and its values so that they can be shown in any language."""

from collections.abc import Callable, Iterable
from typing import Any, Self

from msgspec import Struct


class Template(Struct, frozen=True, array_like=True):
    """A message as it is stored."""

    text: str
    values: "tuple[tuple[str, str | Template], ...]" = ()

    def render(self, translate: Callable[[str], str] = str) -> str:
        if not self.values:
            return translate(self.text)
        return translate(self.text) % {
            name: value if isinstance(value, str) else value.render(translate)
            for name, value in self.values
        }


class Message(str):
    """The English text, which remembers how it was made: `Message("No job %(id)s.", id=7)`.

    Babel extracts the first argument, so write it as a literal. A value that is itself a Message
    is translated too; any other is shown as it is. An f-string or a slice gives plain text.
    """

    template: Template

    def __new__(cls, text: str, /, **values: object) -> Self:
        pairs = tuple((name, _as_value(value)) for name, value in values.items())
        return cls.of(Template(text, pairs))

    @classmethod
    def of(cls, template: Template) -> Self:
        message = super().__new__(cls, template.render())
        message.template = template
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message.of, (self.template,)


def joined(parts: Iterable[object], separator: str = " ") -> Message:
    """Join as `str.join` does, leaving out empty parts and keeping each translatable."""
    values = {f"part{number}": part for number, part in enumerate(filter(None, parts))}
    return Message(separator.join(f"%({name})s" for name in values), **values)


def _as_value(value: object) -> str | Template:
    text = value if isinstance(value, str) else str(value)
    return text.template if isinstance(text, Message) else str(text)
