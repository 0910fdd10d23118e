"""Uploading images, and showing them small."""

from typing import Literal

from fastapi import APIRouter, Response, UploadFile
from PIL import UnidentifiedImageError
from pydantic import BaseModel, Field

from skuway.hub.catalog.images import store_images
from skuway.hub.catalog.thumbnails import thumbnail
from skuway.product import limits
from skuway.product.change import Image, Members, ProductChange
from skuway.product.problem import Refused
from skuway.product.stored_images import stored_digest
from skuway.web.caller import Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.products.bodies import Name
from skuway.web.products.rows import image_address
from skuway.web.translation import N_

PIXELS = {"small": 96, "large": 480}
HOUR, YEAR = 3600, 365 * 24 * 3600

router = APIRouter()


class Uploaded(BaseModel):
    source: str = Field(description="Names the image in a product's `images`.")
    preview: str | None


@router.post("/images", status_code=201)
def upload_image(caller: Editor, file: UploadFile, sku: Name = "") -> Uploaded:
    """Keep a JPEG, PNG, GIF or WebP image, so that products can be given it.

    If the product `sku` has it already, the answer names that copy.
    """
    image = Image(file.filename or "image", file.file.read(limits.IMAGE_BYTES + 1))
    carrier = ProductChange(sku, images=Members([image]))
    store_images(caller.tenant, [carrier], dry_run=False)

    if not (carrier.images and carrier.images.put):
        raise Refused(carrier.problems[0])
    source = carrier.images.put[0].source
    return Uploaded(source=source, preview=image_address(caller.tenant, source, "large"))


@router.get("/images", response_class=Response, responses={200: {"content": {"image/webp": {}}}})
def show_image(caller: Viewer, source: Name, size: Literal["small", "large"] = "large") -> Response:
    """Show a reduced copy of a product's image."""
    try:
        content = thumbnail(caller.tenant, source, PIXELS[size])
    except (FileNotFoundError, UnidentifiedImageError) as error:
        raise ApiError(404, "unknown_image", N_("This image cannot be found.")) from error

    # An image that we store is named by its content, so it never changes.
    seconds = YEAR if stored_digest(source) else HOUR
    headers = {"Cache-Control": f"private, max-age={seconds}"}
    return Response(content, media_type="image/webp", headers=headers)
