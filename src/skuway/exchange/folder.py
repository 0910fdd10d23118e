"""An exchange on a local or mounted disk."""

import errno
import os
import shutil
import stat
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from skuway.exchange.permissions import inherited_mode
from skuway.exchange.tree import Entry, Tree


class FolderTree(Tree):
    def __init__(self, root: Path) -> None:
        super().__init__(str(root), str(root.absolute()))

    def close(self) -> None:
        """A disk keeps no connection."""

    def _connect(self) -> None:
        """A disk needs no connection."""

    def _names(self, folder: str) -> list[str]:
        try:
            return [path.name for path in Path(folder).iterdir()]
        except FileNotFoundError:
            return []

    def _entry(self, path: str) -> Entry | None:
        try:
            status = Path(path).stat()
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENAMETOOLONG, errno.ELOOP):
                return None
            raise
        if not stat.S_ISREG(status.st_mode):
            return None
        return Entry(Path(path).name, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC))

    def _is_folder(self, folder: str) -> bool:
        return Path(folder).is_dir()

    def _read(self, path: str, target: IO[bytes]) -> None:
        with Path(path).open("rb") as file:
            shutil.copyfileobj(file, target)

    def _write(self, path: str, source: IO[bytes]) -> None:
        with Path(path).open("xb") as file:
            _inherit_permissions(Path(path), is_folder=False)
            shutil.copyfileobj(source, file)
            file.flush()
            os.fsync(file.fileno())

    def _rename(self, source: str, target: str) -> None:
        Path(source).replace(target)
        # Our database is about to say that the file is there, so it must survive a power cut.
        folder = os.open(Path(target).parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def _remove(self, path: str) -> None:
        Path(path).unlink()

    def _make_folder(self, folder: str) -> None:
        path = Path(folder)
        if path.is_dir():
            return
        self._make_folder(str(path.parent))
        path.mkdir(exist_ok=True)
        _inherit_permissions(path, is_folder=True)


def _inherit_permissions(path: Path, *, is_folder: bool) -> None:
    """Take the parent's group, owner and mode, as far as our account and the disk allow."""
    parent = path.parent.stat()
    if not parent.st_mode & stat.S_ISVTX:
        with suppress(OSError):
            os.chown(path, parent.st_uid if os.geteuid() == 0 else -1, parent.st_gid)
    with suppress(OSError):
        path.chmod(inherited_mode(parent.st_mode, is_folder=is_folder))
