"""Text that the shop's tables can hold."""

import re

from skuway.product import limits, values
from skuway.product.change import Value
from skuway.product.message import Message
from skuway.product.structure import Structure

_BEYOND_THREE_BYTES = re.compile("[\ud800-\udfff\U00010000-\U0010ffff]")


def storable_text(
    structure: Structure,
    table: str,
    field: str,
    value: Value,
    longest: int = limits.VARCHAR_CHARACTERS,
) -> str:
    """Return a value as text that `table` can hold, or raise Refused."""
    text = values.text(field, value, longest)
    # In UTF-16, only such characters take other than two bytes. Encoding is the faster test.
    is_plain = text.isascii() or len(text.encode("utf-16-le", "ignore")) == 2 * len(text)
    if is_plain:
        return text

    holds_four_bytes = structure.utf8mb4_tables is None or table in structure.utf8mb4_tables
    for character in _BEYOND_THREE_BYTES.findall(text):
        if character <= "\udfff" or not holds_four_bytes:
            raise values.refusal(
                "unsupported_character",
                field,
                Message(
                    "The shop's database cannot hold %(character)s (U+%(code)s).",
                    character=values.shown(character),
                    code=f"{ord(character):04X}",
                ),
                Message("Remove that character."),
            )
    return text


def storable_sku(structure: Structure, sku: str, field: str = "sku") -> str:
    return storable_text(structure, "catalog_product_entity", field, values.checked_sku(sku, field))
