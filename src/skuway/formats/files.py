"""What can be wrong with any input file, whatever its format."""

import codecs
from pathlib import Path

from skuway.product import limits
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.resources import is_out_of_resources


def first_bytes(path: Path, name: str) -> bytes:
    """Return the start of a file that can be opened and is within the size limit."""
    try:
        if path.exists() and not path.is_file():
            raise Unreadable(Problem("unreadable_file", "This is not a file.", origin=Origin(name)))
        if path.stat().st_size > limits.FILE_BYTES:
            cause = f"The file is larger than {limits.FILE_BYTES // limits.MEGABYTE:,} MB."
            raise Unreadable(Problem("file_too_large", cause, "Split it.", origin=Origin(name)))
        with path.open("rb") as file:
            return file.read(1024)
    except OSError as error:
        if is_out_of_resources(error):
            raise
        cause = f"The file cannot be opened: {error.strerror}."
        raise Unreadable(Problem("unreadable_file", cause, origin=Origin(name))) from error


def codec(encoding: str, name: str) -> str:
    """Return the codec for an encoding. UTF-8 may start with a byte order mark."""
    try:
        "".encode(encoding)
        found = codecs.lookup(encoding).name
    except (LookupError, ValueError) as error:
        cause = f'"{encoding}" is not a known encoding.'
        remedy = "Common ones are utf-8, cp1252 and utf-16."
        raise Unreadable(Problem("wrong_encoding", cause, remedy, origin=Origin(name))) from error
    return "utf-8-sig" if found == "utf-8" else found


def wrong_encoding(name: str, encoding: str) -> Unreadable:
    return Unreadable(
        Problem(
            "wrong_encoding",
            f"The file is not {encoding} text.",
            "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16.",
            origin=Origin(name),
        )
    )
