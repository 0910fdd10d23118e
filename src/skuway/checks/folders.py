"""The exchange and the shop's media."""

import secrets
from io import BytesIO
from pathlib import Path

from skuway.checks.check import remedied_by
from skuway.exchange import Tree, open_tree
from skuway.product.problem import Problem, Refused
from skuway.runtime.file_drops import STAGES
from skuway.runtime.installation import Tenant


def check_exchange(tenant: Tenant, rights: bool) -> str:
    settings = tenant.settings
    folders = [f"{settings.menzzo.folder}/{stage}" for stage in STAGES]
    if "hub" in tenant.installation.settings.worker.sides:
        folders += [f"{settings.logidav.folder}/{stage}" for stage in (*STAGES, "finished")]

    unreachable = "Check the address and login in `exchange`, and that the server is up."
    with remedied_by(unreachable), open_tree(settings.exchange) as tree:
        tree.files(folders[0])
        for folder in folders if rights else ():
            _try_writing(tree, folder)
        return tree.label


def check_media(tenant: Tenant, rights: bool) -> str:
    media = tenant.shop_media
    if media is None:
        return "Not set: products are loaded without their images until shop.media is."
    if not tenant.is_sandbox and "://" not in media and not Path(media).is_dir():
        remedy = "Set shop.media to Magento's pub/media, or to its sftp:// URL."
        raise Refused(Problem("check_failed", f"There is no folder {media}.", remedy))

    with remedied_by("Check the address and login in shop.media."), open_tree(media) as tree:
        tree.files("catalog")
        if rights:
            _try_writing(tree, "catalog/product")
        return tree.label


def _try_writing(tree: Tree, folder: str) -> None:
    """An upload ends in a rename, so this tries every right. No scan takes a dot file."""
    probe = f"{folder}/.skuway-{secrets.token_hex(8)}.probe"
    with remedied_by(f"Let this user create, read, rename and delete files in {folder}."):
        tree.upload(probe, BytesIO(b"probe"))
        tree.download(probe, BytesIO())
        tree.remove(probe)
