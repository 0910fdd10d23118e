"""What can be wrong with any input file, whatever its format."""

import codecs
from pathlib import Path

from skuway.product import limits, remedies
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.resources import is_out_of_resources


def first_bytes(path: Path, name: str) -> bytes:
    """Return the start of a file that can be opened and is within the size limit."""
    try:
        if path.exists() and not path.is_file():
            raise Unreadable(
                Problem("unreadable_file", Message("This is not a file."), origin=Origin(name))
            )
        if path.stat().st_size > limits.FILE_BYTES:
            cause = Message(
                "The file is larger than %(megabytes)s MB.",
                megabytes=f"{limits.FILE_BYTES // limits.MEGABYTE:,}",
            )
            raise Unreadable(
                Problem("file_too_large", cause, Message("Split it."), origin=Origin(name))
            )
        with path.open("rb") as file:
            return file.read(1024)
    except OSError as error:
        if is_out_of_resources(error):
            raise
        cause = Message("The file cannot be opened: %(strerror)s.", strerror=error.strerror)
        raise Unreadable(Problem("unreadable_file", cause, origin=Origin(name))) from error


def codec(encoding: str, name: str) -> str:
    """Return the codec for an encoding. UTF-8 may start with a byte order mark."""
    try:
        "".encode(encoding)
        found = codecs.lookup(encoding).name
    except (LookupError, ValueError) as error:
        cause = Message('"%(encoding)s" is not a known encoding.', encoding=encoding)
        remedy = Message("Common ones are utf-8, cp1252 and utf-16.")
        raise Unreadable(Problem("wrong_encoding", cause, remedy, origin=Origin(name))) from error
    return "utf-8-sig" if found == "utf-8" else found


def wrong_encoding(name: str, encoding: str) -> Unreadable:
    return Unreadable(
        Problem(
            "wrong_encoding",
            Message("The file is not %(encoding)s text.", encoding=encoding),
            remedies.ENCODING,
            origin=Origin(name),
        )
    )
