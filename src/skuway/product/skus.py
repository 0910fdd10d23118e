"""How the shop's database tells SKUs apart."""

import unicodedata


def shop_key(sku: str) -> str:
    """Return what is equal for SKUs that the database cannot tell apart, such as é and E."""
    if sku.isascii():
        return sku.strip().lower()
    letters = unicodedata.normalize("NFD", sku.strip().lower().replace("ß", "s"))
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
