"""A folder tree on disk, FTP, FTPS or SFTP."""

from pathlib import Path

from skuway.exchange.address import Address
from skuway.exchange.folder import FolderTree
from skuway.exchange.tree import Entry, ExchangeUnavailable, Tree
from skuway.product.secrets import is_mistyped_url

__all__ = ["Entry", "ExchangeUnavailable", "Tree", "open_tree", "tree_at"]


def open_tree(location: str | Path) -> Tree:
    """Open a folder, or an ftp://, ftps:// or sftp:// URL. It connects at first use."""
    if "://" not in str(location) and not is_mistyped_url(str(location)):
        return FolderTree(Path(location))
    return tree_at(Address.parse(str(location)))


def tree_at(address: Address) -> Tree:
    # Imported late: an import into a local media folder needs neither TLS nor SSH.
    if address.scheme == "sftp":
        from skuway.exchange.sftp import SftpTree

        return SftpTree(address)

    from skuway.exchange.ftp import FtpTree

    return FtpTree(address)
