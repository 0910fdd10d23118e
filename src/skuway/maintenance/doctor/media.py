"""The shop's pub/media: that it exists, and that the shop serves its images from there."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from skuway.exchange import Tree, open_tree
from skuway.magento.database.shop import ShopUnavailable, open_shop
from skuway.magento.media import FOLDER
from skuway.magento.structure.reading import read_stores
from skuway.magento.structure.reading.config import read_config
from skuway.maintenance.doctor.check import failure, remedied_by, warning
from skuway.maintenance.doctor.folders import try_writing
from skuway.product.message import Message
from skuway.product.problem import ProblemError
from skuway.product.stored_images import mark_in_name
from skuway.runtime.storage.installation import Tenant

SAMPLED_IMAGES = 10

_STORAGE_SETTING = "system/media_storage_configuration/media_storage"
_REMOTE_DRIVER = re.compile(
    r"""['"]remote_storage['"]\s*=>.*?['"]driver['"]\s*=>\s*['"]([\w-]+)['"]""", re.DOTALL
)
_BUCKET_HOST = re.compile(
    r"(^|\.)(s3[\w.-]*\.amazonaws\.com|storage\.googleapis\.com|blob\.core\.windows\.net"
    r"|digitaloceanspaces\.com)$"
)
_USE_FILES = Message(
    "Beside the database, Skuway writes media only to a folder or over SFTP. Mount that storage"
    ' and set shop.media to it, or set shop.write_through = "rest".'
)


class ShopImages(NamedTuple):
    """What the shop's database says of its images."""

    is_in_database: bool
    buckets: list[str]
    """The hosts of the media URLs that are object storage."""
    files: list[str]
    """The newest images that Skuway did not store."""


def check_media(tenant: Tenant, rights: bool) -> str:
    media = tenant.shop_media
    if media is None:
        raise warning(
            Message("Not set: products are loaded without their images until shop.media is."),
            Message("Set shop.media to Magento's pub/media, or to its sftp:// URL."),
        )

    with (
        remedied_by(Message("Check the address and login in shop.media.")),
        open_tree(media) as tree,
    ):
        if not tenant.is_sandbox:
            if not tree.exists():
                remedy = Message("Set shop.media to Magento's pub/media, or to its sftp:// URL.")
                raise failure(Message("There is no folder %(label)s.", label=tree.label), remedy)
            if not tenant.settings.shop.api:
                _refuse_other_storage(tenant, media, tree)
        tree.files("catalog")
        if rights:
            try_writing(tree, FOLDER)
        return tree.label


def _refuse_other_storage(tenant: Tenant, media: str, tree: Tree) -> None:
    if driver := _remote_driver(media):
        cause = Message(
            "Magento keeps its media in remote storage (%(driver)s), which Skuway does not fill.",
            driver=driver,
        )
        raise failure(cause, _USE_FILES)

    images = _shop_images(tenant)
    if images.is_in_database:
        cause = Message("Magento keeps its media in its database, which Skuway does not fill.")
        raise failure(cause, Message("Set Magento's Media Storage to File System."))
    if any(tree.entry(f"{FOLDER}/{file.lstrip('/')}") for file in images.files):
        return
    if images.buckets:
        cause = Message(
            "Magento serves its media from the remote storage %(buckets)s.",
            buckets=images.buckets[0],
        )
        raise failure(cause, _USE_FILES)
    if images.files:
        raise failure(
            Message(
                "%(label)s has none of the shop's newest images, such as %(files)s. It is the"
                " wrong folder, or Magento uses remote storage.",
                label=tree.label,
                files=images.files[0],
            ),
            _USE_FILES,
        )


def _remote_driver(media: str) -> str | None:
    """Only `app/etc/env.php` names it, which can be read where pub/media is a local folder."""
    if "://" in media or Path(media).is_mount():
        return None
    with suppress(OSError):
        file = Path(media).parent.parent / "app/etc/env.php"
        found = _REMOTE_DRIVER.search(file.read_text("utf-8", "replace"))
        return found[1] if found and found[1] != "file" else None
    return None


def _shop_images(tenant: Tenant) -> ShopImages:
    try:
        with open_shop(tenant.shop) as shop:
            config = read_config(shop)
            with shop.connect() as connection:
                hosts = [
                    urlsplit(one.media_url).hostname for one in read_stores(connection, config)
                ]
                rows = connection.rows(
                    "SELECT value FROM {catalog_product_entity_media_gallery}"
                    " WHERE value LIKE '/_/_/%' AND value NOT LIKE '%..%'"
                    " ORDER BY value_id DESC LIMIT 1000"
                )
    except (ShopUnavailable, ProblemError):
        # Other checks tell of that.
        return ShopImages(False, [], [])

    files = [file for (file,) in rows if file.isprintable() and not mark_in_name(file)]
    return ShopImages(
        config.get(_STORAGE_SETTING, "0") == "1",
        [host for host in hosts if host and _BUCKET_HOST.search(host)],
        files[:SAMPLED_IMAGES],
    )
