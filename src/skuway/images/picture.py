"""Validating that bytes are an image which Magento can show."""

import hashlib
import re
from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image

from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused

_EXTENSIONS = {"JPEG": "jpg", "MPO": "jpg", "PNG": "png", "GIF": "gif", "WEBP": "webp"}
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP")

# Pillow only warns up to twice its own limit. Ours is checked below, before any decoding.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True)
class Picture:
    content: bytes = field(repr=False)
    digest: str
    """SHA-256 of the content, in hexadecimal."""
    extension: str
    """From the content, never from the name: `jpg`, `png`, `gif` or `webp`."""


def check_image(content: bytes, source: str) -> Picture:
    """Raise Refused, with a warning that names the source, unless this is a whole image."""
    if len(content) > limits.IMAGE_BYTES:
        raise too_many_bytes(source)
    try:
        with Image.open(BytesIO(content), formats=_FORMATS) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                cause = Message(
                    "has more than %(image_pixels)s pixels", image_pixels=f"{limits.IMAGE_PIXELS:,}"
                )
                raise image_refusal(
                    "image_too_large", source, cause, Message("Send a smaller image.")
                )
            extension = _EXTENSIONS[image.format or ""]
            _read_to_the_end(image)
    except (OSError, SyntaxError, ValueError, EOFError, IndexError) as error:
        cause = Message("is not a whole JPEG, PNG, GIF or WebP image")
        raise image_refusal(
            "not_an_image", source, cause, Message("Check that it opens.")
        ) from error
    return Picture(content, hashlib.sha256(content).hexdigest(), extension)


def _read_to_the_end(image: Image.Image) -> None:
    """Detect a truncated file, in the cheapest way that its format allows."""
    if image.format == "PNG":
        image.verify()
    else:
        image.draft(None, (1, 1))
        image.load()


def too_many_bytes(source: str) -> Refused:
    cause = Message(
        "is larger than %(megabytes)s MB", megabytes=limits.IMAGE_BYTES // limits.MEGABYTE
    )
    return image_refusal("image_too_large", source, cause, Message("Send a smaller image."))


def image_refusal(code: str, source: str, cause: str, remedy: str) -> Refused:
    name = re.sub(r"//[^/]*@", "//", source)  # A URL may carry a password.
    return Refused(
        Problem(
            code,
            Message('"%(name)s" %(cause)s.', name=name, cause=cause),
            remedy,
            field="images",
            warning=True,
        )
    )
