"""Refuses a workbook that would fill the memory, before openpyxl opens it."""

import re
from typing import IO
from zipfile import ZipFile

from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

_PICTURES = "xl/media/"
_SHEETS = "xl/worksheets/"
_END_OF_ROW_OR_STRING = re.compile(rb"</(?:\w+:)?(?:row|si)>")


def check_size(archive: ZipFile, name: str) -> None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > limits.XLSX_EXPANDED_BYTES:
        megabytes = limits.XLSX_EXPANDED_BYTES // limits.MEGABYTE
        raise _too_large(
            Message(
                "The workbook unpacks to more than %(megabytes)s MB.", megabytes=f"{megabytes:,}"
            ),
            name,
        )

    for member in members:
        if member.filename.startswith(_PICTURES):
            continue
        is_held_whole = not member.filename.startswith(_SHEETS)
        with archive.open(member) as part:
            if (is_held_whole and member.file_size > limits.XLSX_PART_BYTES) or _is_dense(part):
                cause = Message(
                    'A row or a list in the workbook\'s "%(filename)s" is too large.',
                    filename=member.filename,
                )
                raise _too_large(cause, name)


def _is_dense(part: IO[bytes]) -> bool:
    """openpyxl holds all the XML that stands between the ends of two rows or shared strings."""
    size = tags = 0
    while chunk := part.read(64 * 1024):
        if _END_OF_ROW_OR_STRING.search(chunk):
            size = tags = 0
        size += len(chunk)
        tags += chunk.count(b"<")
        if size > limits.PRODUCT_BYTES or tags > limits.PRODUCT_VALUES:
            return True
    return False


def _too_large(cause: str, name: str) -> Unreadable:
    return Unreadable(
        Problem("file_too_large", cause, Message("Save it as CSV."), origin=Origin(name))
    )
