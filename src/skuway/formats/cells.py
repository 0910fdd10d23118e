"""The small languages inside a cell of Magento's CSV: lists, pairs, records, category paths.

Magento has no escape in them. Quotes around a member (Pacemaker) or a value (Magento's "fields
enclosure") protect the separators in it.
"""

import csv
import re
from collections.abc import Container
from functools import cache

from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.values import refusal, shown

CLEAR = "__EMPTY__VALUE__"
"""The cell that takes a value away. An empty cell leaves it as it is."""

_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_OTHER_LIST_MARK = re.compile(r"([|;\n])")
_ANY_STEP_MARK = re.compile(r"[/>»›\\|]")
_PAIR = re.compile(r"\s*([A-Za-z][A-Za-z0-9_]*)\s*=(.*)", re.DOTALL)


def cannot_be_cleared(field: str | None = None) -> Refused:
    remedy = Message("Give a value, or leave the cell empty to keep the present one.")
    return refusal("cannot_be_cleared", field, Message("This cannot be cleared."), remedy)


def split_list(text: str, separator: str = ",") -> list[str]:
    """Split `a, b,"c,d"`. Empty members stay, since lists may stand side by side."""
    if '"' not in text:
        return [member.strip() for member in text.split(separator)]
    return [unquoted(piece) for piece in split_outside_quotes(text, separator)]


def split_pairs(text: str, separator: str = ",") -> dict[str, str]:
    """Split `a=1,b=2`. A piece that starts no pair belongs to the value before it."""
    pairs: dict[str, str] = {}
    key = None
    for piece in split_outside_quotes(text, separator):
        if match := _PAIR.match(unquoted(piece) if piece.lstrip().startswith('"') else piece):
            key = match[1].lower()
            pairs[key] = match[2]
        elif key and piece:
            pairs[key] += separator + piece
        elif piece.strip():
            raise refusal(
                "bad_pair",
                None,
                Message("%(piece)s is not written as name=value.", piece=shown(piece)),
            )
    return {key: unquoted(value) for key, value in pairs.items()}


def split_records(text: str, separator: str = ",") -> list[dict[str, str]]:
    """Split `a=1,b=2|a=3,b=4`. A `|` that no pair follows belongs to the value before it."""
    records: list[str] = []
    for piece in split_outside_quotes(text, "|"):
        if records and piece.strip() and not _PAIR.match(piece.lstrip('" ')):
            records[-1] += f"|{piece}"
        elif piece.strip():
            records.append(piece)
    return [split_pairs(record, separator) for record in records]


def split_path(text: str) -> tuple[str, ...]:
    r"""Split `Root/A\/B/C` or `Root/"A/B"/C` into category names."""
    names = _split_as_csv(text.replace("\\/", "\0"), "/")
    return tuple(name.strip().replace("\0", "/") for name in names if name.strip())


def split_paths(text: str, roots: Container[str], separator: str = ",") -> list[tuple[str, ...]]:
    """Split a list of category paths. `roots` are the shop's root categories, case-folded.

    `Root/Tables, Chairs` is one path: what follows the separator starts no path of its own.
    """
    if len(separator) == 1 and (text.startswith('"') or f'{separator}"' in text):
        pieces = _split_as_csv(text, separator)
        return [path for piece in pieces for path in _paths_in(piece, roots) if path]

    paths: list[str] = []
    for piece in split_outside_quotes(text, separator):
        names = _paths_in(piece, roots)[0]
        if not names:
            continue
        is_new_root = len(names) > 1 and not piece.startswith(" ")
        if not paths or is_new_root or names[0].casefold() in roots:
            paths.append(piece)
        else:
            paths[-1] += separator + piece
    return [path for piece in paths for path in _paths_in(piece, roots) if path]


def _paths_in(text: str, roots: Container[str]) -> list[tuple[str, ...]]:
    """Where a root category shows it, read `A/B|A/C` as two paths and `A > B` as one."""
    pieces = _OTHER_LIST_MARK.split(text)
    paths = pieces[:1]
    for mark, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        if not piece.strip() or _first_name(piece) in roots:
            paths.append(piece)
        else:
            paths[-1] += mark + piece
    return [_split_any_path(path, roots) for path in paths]


def _first_name(path: str) -> str:
    return _ANY_STEP_MARK.split(path, maxsplit=1)[0].strip().casefold()


def _split_any_path(text: str, roots: Container[str]) -> tuple[str, ...]:
    names = split_path(text)
    mark = _ANY_STEP_MARK.search(text)
    if mark and _first_name(text) in roots and names[0].casefold() not in roots:
        return tuple(filter(None, map(str.strip, text.split(mark[0]))))
    return names


def join_path(names: tuple[str, ...]) -> str:
    return "/".join(name.replace("/", "\\/") for name in names)


def split_outside_quotes(text: str, separator: str) -> list[str]:
    """Split, but not within quotes that enclose a whole member, value or name. `30"` is text."""
    if '"' not in text:
        return text.split(separator)

    pieces, start = [], 0
    for match in _quotes_or_separator(separator).finditer(text):
        if match[0] == separator:
            pieces.append(text[start : match.start()])
            start = match.end()
    return [*pieces, text[start:]]


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace('""', '"') if _QUOTED.fullmatch(text) else text


def _split_as_csv(text: str, separator: str) -> list[str]:
    """Pacemaker reads a list of paths, and each path in it, as a row of CSV."""
    if '"' not in text:
        return text.split(separator)
    return next(csv.reader([re.sub(r"[\r\n]+", " ", text)], delimiter=separator))


@cache
def _quotes_or_separator(separator: str) -> re.Pattern[str]:
    edge = re.escape(f"{separator},|/")
    quoted = rf'(?<![^{edge}=]) ?"(?:[^"]|"")*+"(?= ?(?:[{edge}]|$))'
    return re.compile(f"{quoted}|{re.escape(separator)}")
