"""URL keys, spelled as Magento spells them."""

import re
import unicodedata

_SEPARATORS = re.compile(r"[^a-z0-9]+")

# Where Magento's spelling is not that of anyascii, which gives all the other letters.
_SIGNS = {"©": "c", "®": "r", "™": "tm", "ª": "-", "º": "-", "µ": "-", "Υ": "y", "Ύ": "y"}
_SMALL_LETTERS = {
    **dict(zip("þĸŉŋſ", "pknnz", strict=True)),
    **dict(zip("βυύ", "buu", strict=True)),
    **dict(zip("йхцєъь", "jhce--", strict=True)),
    **dict(zip("ёэюящ", ("jo", "je", "ju", "ja", "sch"), strict=True)),
    **dict(zip("אביךכעףפץצקש", "abikkeppccqw", strict=True)),
}
_CAPITALS = {letter.upper(): _SMALL_LETTERS[letter] for letter in "ŋβйхцєъьёэюящ"}
_SPELLINGS = str.maketrans(_SMALL_LETTERS | _CAPITALS | _SIGNS)

# Magento has no spelling for these, and leaves a hyphen in place of each.
_UNKNOWN_TO_MAGENTO = re.compile("[ÃãÊÐðÞΉΪΫΰϋ]|[^\0-ſƏəƒƠơƯưǍ-ǜǺ-ǿΆ-ώЁЄІЇА-яёєіїҐґא-ת™]")


def slug(text: str) -> str:
    """Return lower-case ASCII words joined by hyphens. Symbols alone give empty text.

    Letters that Magento would drop, such as ã or Hindi, are transliterated too.
    """
    text = text.replace("&amp;", "and").replace("@", "at")
    return _SEPARATORS.sub("-", _in_ascii(text).lower()).strip("-")


def url_key(given: str, present: object) -> str:
    """Spell a given URL key. If Magento would make the present key of it, that one stays."""
    if given == present or (not given.isascii() and _as_magento_would(given) == present):
        return str(present)
    return slug(given)


def _as_magento_would(text: str) -> str:
    return slug(_UNKNOWN_TO_MAGENTO.sub("-", text))


def _in_ascii(text: str) -> str:
    if text.isascii():
        return text

    from anyascii import anyascii

    # In Indian and Thai scripts the vowels are marks, and belong to their word.
    return "".join(
        anyascii(one).replace("'", "").replace("`", "") if _is_part_of_a_word(one) else one
        for one in unicodedata.normalize("NFC", text).translate(_SPELLINGS)
    )


def _is_part_of_a_word(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "LM" or category == "Nd"
