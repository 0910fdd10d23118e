"""Tells the kind of a file from its content, and calls by name those that are not read."""

import re
from enum import Enum, auto
from pathlib import Path

from skuway.formats.files import codec, first_bytes
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable


class Kind(Enum):
    CSV = auto()
    XLSX = auto()
    XLS = auto()
    ODS = auto()
    XML = auto()
    JSON = auto()
    GZIP = auto()
    ZIP = auto()


_NOT_READ = {
    rb"%PDF": Message("a PDF document"),
    rb"Rar!\x1a": Message("a RAR archive"),
    rb"7z\xbc\xaf": Message("a 7-Zip archive"),
    rb"BZh[1-9]1AY": Message("a bzip2 archive"),
    rb"\xfd7zXZ": Message("an xz archive"),
    rb"\x28\xb5\x2f\xfd": Message("a Zstandard archive"),
    rb".{257}ustar": Message("a tar archive"),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": Message("an image"),
    rb"PAR1\x15": Message("a Parquet file"),
    rb"SQLite format 3": Message("an SQLite database"),
    rb"....Standard (Jet|ACE) DB": Message("an Access database"),
    rb"\{\\rtf": Message("an RTF document"),
    rb"UNA:\+|UNB\+UNO": Message("an EDIFACT message"),
    rb"(?i)(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<(!doctype html|html|body|table\b[^>]*>\s*<t[rhb])": (
        Message("an HTML page")
    ),
    rb".*<Workbook[^>]*schemas-microsoft-com:office": Message("an Excel 2003 XML workbook"),
}
_NOT_READ_IN_A_ZIP = {
    "word/document.xml": Message("a Word document"),
    "ppt/presentation.xml": Message("a PowerPoint presentation"),
    "xl/workbook.bin": Message("an XLSB workbook"),
    "Index/Document.iwa": Message("an Apple Numbers or Pages document"),
    "content.xml": Message("an OpenDocument file that is no spreadsheet"),
}
_JSON = re.compile(r'\{\s*["}]|\[\s*([\[{"\]]|$)')
_XML = re.compile(r"<[?!]|<[\w:.-]+(\s+[\w:.-]+\s*=|\s*/>|\s*>\s*<)")


def kind_of(path: Path, name: str, encoding: str = "utf-8") -> Kind:
    """Raise Unreadable for a kind that no reader takes."""
    start = first_bytes(path, name)
    if start.startswith(b"\x1f\x8b"):
        return Kind.GZIP
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return Kind.XLS
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _kind_of_zip(path, name, start)
    for pattern, kind in _NOT_READ.items():
        if re.match(pattern, start, re.DOTALL):
            raise not_read(name, kind)

    # XML may be UTF-16 without anyone saying so.
    is_utf16 = start.startswith((b"\xff\xfe<", b"\xfe\xff\0<"))
    text = start.decode("utf-16" if is_utf16 else codec(encoding, name), "ignore").lstrip()
    return Kind.XML if _XML.match(text) else Kind.JSON if _JSON.match(text) else Kind.CSV


def not_read(name: str, kind: str, remedy: str = "") -> Unreadable:
    cause = Message("This file is %(kind)s, which is not read here.", kind=kind)
    remedy = remedy or Message("Ask for it as CSV or XLSX.")
    return Unreadable(Problem("unsupported_file", cause, remedy, origin=Origin(name)))


def _kind_of_zip(path: Path, name: str, start: bytes) -> Kind:
    from zipfile import BadZipFile, ZipFile

    if b"opendocument.spreadsheet" in start[:100]:
        return Kind.ODS
    try:
        with ZipFile(path) as archive:
            members = set(archive.namelist())
    except (BadZipFile, OSError, ValueError, NotImplementedError):
        # The reader says what is wrong with it.
        return Kind.ZIP if name.lower().endswith(".zip") else Kind.XLSX

    if "content.xml" in members and name.lower().endswith(".ods"):
        return Kind.ODS
    for member, kind in _NOT_READ_IN_A_ZIP.items():
        if member in members and (member != "content.xml" or "mimetype" in members):
            raise not_read(name, kind)
    return Kind.XLSX if any(member.startswith("xl/") for member in members) else Kind.ZIP
