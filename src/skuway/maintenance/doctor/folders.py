"""The exchange, and the rights to a folder."""

import secrets
from io import BytesIO

from skuway.exchange import Tree, open_tree
from skuway.maintenance.doctor.check import remedied_by
from skuway.product.message import Message
from skuway.runtime.sharing.file_drops import STAGES
from skuway.runtime.storage.installation import Tenant


def check_exchange(tenant: Tenant, rights: bool) -> str:
    settings = tenant.settings
    folders = [f"{settings.menzzo.folder}/{stage}" for stage in STAGES]
    if "hub" in tenant.installation.settings.worker.sides:
        folders += [f"{settings.logidav.folder}/{stage}" for stage in (*STAGES, "finished")]

    unreachable = Message("Check the address and login in `exchange`, and that the server is up.")
    with remedied_by(unreachable), open_tree(settings.exchange) as tree:
        tree.files(folders[0])
        for folder in folders if rights else ():
            try_writing(tree, folder)
        return tree.label


def try_writing(tree: Tree, folder: str) -> None:
    """An upload ends in a rename, so this tries every right. No scan takes a dot file."""
    probe = f"{folder}/.skuway-{secrets.token_hex(8)}.probe"
    with remedied_by(
        Message("Let this user create, read, rename and delete files in %(folder)s.", folder=folder)
    ):
        tree.upload(probe, BytesIO(b"probe"))
        tree.download(probe, BytesIO())
        tree.remove(probe)
