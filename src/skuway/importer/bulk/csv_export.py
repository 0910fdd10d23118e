"""Writing a large request as two CSV files: its new products and its existing ones."""

import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from skuway.formats.magento_csv.writer import ImportCsv
from skuway.magento.destination import Destination
from skuway.product.batches import change_bytes, sized_batches
from skuway.product.change import ADMIN, Action, ProductChange, Variant, sku_key
from skuway.product.structure import Structure

NEW, EXISTING, IMAGES = "new.csv", "existing.csv", "images.zip"
BATCH = 200


def export_changes(
    shop: Destination,
    structure: Structure,
    changes: Iterator[tuple[int, ProductChange]],
    folder: Path,
) -> list[Path]:
    """Return the two files, and an archive of the images that came as base64, if any did.

    Only the first item for an unknown SKU is new. So Magento's importer, given one file after
    the other, meets each SKU's items in their order.
    """
    with ZipFile(folder / IMAGES, "w") as archive:
        images = _Images(archive)
        new, existing = ImportCsv(structure, images.keep), ImportCsv(structure, images.keep)
        created: set[str] = set()
        for batch in sized_batches(changes, BATCH, lambda pair: change_bytes(pair[1])):
            known = _known_keys(shop, structure, [change.sku for _, change in batch])
            for position, change in batch:
                key = sku_key(change.sku)
                _name_variants(shop, structure, change)
                if key in known or key in created or change.action is Action.DELETE:
                    existing.add(change, position)
                else:
                    new.add(change, position, is_new=True)
                    created.add(key)

    new.write(folder / NEW)
    existing.write(folder / EXISTING)
    return [folder / name for name in (NEW, EXISTING, IMAGES) if name != IMAGES or images.paths]


def _known_keys(shop: Destination, structure: Structure, skus: list[str]) -> set[str]:
    found = shop.read_products(structure, skus, aspects=())
    return {sku_key(product.change.sku) for product in found}


def _name_variants(shop: Destination, structure: Structure, change: ProductChange) -> None:
    """REST gives a variant by id, and Magento's importer needs its SKU and its options."""
    if not (change.variants and change.axes):
        return

    ids = [one.product for one in change.variants.put if isinstance(one.product, int)]
    axes = [structure.attribute(axis.attribute) for axis in change.axes.put]
    codes = [axis.code for axis in axes if axis]
    skus = shop.skus_by_id(ids).values() if ids else ()
    children = shop.read_products(structure, skus, attributes=codes, aspects={"values"})

    named: dict[int | str, Variant] = {
        child.id: Variant(child.change.sku, _options(child.change, codes)) for child in children
    }
    change.variants.put = [named.get(one.product, one) for one in change.variants.put]


def _options(child: ProductChange, codes: list[str]) -> dict[str, int | str]:
    values = child.values.get(ADMIN, {})
    return {code: value for code in codes if isinstance(value := values.get(code), int | str)}


class _Images:
    """Unpacked in Magento's pub/media/import, the archive has each image where the CSV says."""

    def __init__(self, archive: ZipFile) -> None:
        self.paths: set[str] = set()
        self._archive = archive

    def keep(self, name: str, content: bytes) -> str:
        plain_name = re.sub(r"[\x00-\x1f\\,]|^\.*$", "-", PurePosixPath(name).name[-200:])
        path = f"{sha256(content).hexdigest()[:32]}/{plain_name}"
        if path not in self.paths:
            self._archive.writestr(path, content)
            self.paths.add(path)
        return path
