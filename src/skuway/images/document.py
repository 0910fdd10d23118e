"""Validating that bytes are a document which is safe to serve from the shop's domain."""

import hashlib
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from skuway.images.picture import Picture, check_image, image_refusal
from skuway.product.message import Message
from skuway.product.problem import Refused

_OFFICE_PARTS = {
    "word/document.xml": "docx",
    "xl/workbook.xml": "xlsx",
    "ppt/presentation.xml": "pptx",
}
_OPEN_DOCUMENT = b"mimetypeapplication/vnd.oasis.opendocument."
_OPEN_DOCUMENT_KINDS = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp"}
_MACRO_PARTS = ("vbaproject.bin", "activex/", "basic/", "scripts/")


def check_document(content: bytes, source: str) -> Picture:
    """Tell the type from the content, never from the name. Raise Refused for any other file."""
    extension = "pdf" if content.startswith(b"%PDF-") else _office_extension(content)
    if extension:
        return Picture(content, hashlib.sha256(content).hexdigest(), extension)

    try:
        return check_image(content, source)
    except Refused as refused:
        if refused.problem.code != "not_an_image":
            raise
    cause = Message("is not a PDF, an image, or an Office or OpenDocument file without macros")
    raise image_refusal("unsafe_file", source, cause, Message("Check the URL, or send a PDF."))


def _office_extension(content: bytes) -> str | None:
    """Only the archive's list of names is read, so nothing is unpacked."""
    if not content.startswith(b"PK"):
        return None
    try:
        with ZipFile(BytesIO(content)) as archive:
            names = [name.lower() for name in archive.namelist()]
    except (BadZipFile, NotImplementedError, ValueError):
        return None

    if any(f"/{part}" in f"/{name}" for name in names for part in _MACRO_PARTS):
        return None
    # OpenDocument starts with its type, uncompressed.
    kinds = (
        one for kind, one in _OPEN_DOCUMENT_KINDS.items() if _OPEN_DOCUMENT + kind in content[:100]
    )
    return next((one for part, one in _OFFICE_PARTS.items() if part in names), next(kinds, None))
