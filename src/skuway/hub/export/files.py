"""Writes the products that a selection matches."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path

from skuway.formats.export import ExportFormat, write_export
from skuway.hub.catalog.search.finder import Finder, Selection
from skuway.hub.export.columns import exported_fields
from skuway.hub.export.shop_filter import ShopFilter
from skuway.magento.destination import ShopAccess, open_destination
from skuway.product.change import ProductChange
from skuway.product.stored_images import stored_digest
from skuway.runtime.storage.installation import Tenant


class Side(StrEnum):
    HUB = "hub"
    SHOP = "shop"


def export_hub(
    tenant: Tenant,
    selection: Selection,
    kind: ExportFormat,
    path: Path,
    images: Path | None = None,
    *,
    columns: Sequence[str] = (),
) -> int:
    """With `images`, the images that the hub holds are copied there, and named by those files."""
    finder = Finder(tenant, selection)
    fields = exported_fields(finder.structure, columns, selection.store)

    def documents() -> Iterator[ProductChange]:
        for batch in finder.products():
            for product in batch:
                if images:
                    _copy_images(tenant, product.document, images)
                yield product.document

    return write_export(documents(), finder.structure, kind, path, fields)


def export_shop(
    access: ShopAccess | str,
    selection: Selection,
    kind: ExportFormat,
    path: Path,
    *,
    columns: Sequence[str] = (),
) -> int:
    with open_destination(access) as shop:
        structure = shop.read_structure()
        wanted = ShopFilter(structure, selection)
        fields = exported_fields(structure, columns, selection.store)
        products = (one.change for one in shop.read_products(structure, selection.skus))
        return write_export(wanted.matching(products), structure, kind, path, fields)


def _copy_images(tenant: Tenant, product: ProductChange, folder: Path) -> None:
    for image in product.images.put if product.images else ():
        if digest := stored_digest(image.source):
            image.source = f"{digest[:16]}/{Path(image.source).name}"
            file = folder / image.source
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(tenant.files.read(digest))
