"""Small copies of products' images, for pages."""

from io import BytesIO

from PIL import Image, ImageOps

from skuway.exchange import open_tree
from skuway.hub.catalog.shop_images import is_in_media, media_content
from skuway.images.picture import check_image
from skuway.product.stored_images import stored_digest
from skuway.runtime.storage.installation import Tenant


def thumbnail(tenant: Tenant, source: str, pixels: int) -> bytes:
    """Return a WebP that fits in a square. Raises FileNotFoundError if the image is not at hand."""
    with Image.open(BytesIO(_content(tenant, source))) as image:
        image.thumbnail((pixels, pixels))
        upright = ImageOps.exif_transpose(image).convert("RGBA")

    small = BytesIO()
    upright.save(small, "WEBP", quality=80)
    return small.getvalue()


def can_show(tenant: Tenant, source: str) -> bool:
    """The images of a product that was pulled from the shop are in the shop's media folder."""
    return bool(stored_digest(source) or (is_in_media(source) and tenant.shop_media))


def _content(tenant: Tenant, source: str) -> bytes:
    if digest := stored_digest(source):
        return tenant.files.read(digest)
    if not (tenant.shop_media and can_show(tenant, source)):
        raise FileNotFoundError(source)

    with open_tree(tenant.shop_media) as media:
        return check_image(media_content(media, source), source).content
