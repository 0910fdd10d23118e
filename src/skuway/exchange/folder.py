"""An exchange on a local or mounted disk."""

import os
import shutil
import stat
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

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
            # Encoding refuses a name that no database or page could hold.
            return [path.name.encode().decode() for path in Path(folder).iterdir()]
        except FileNotFoundError:
            return []

    def _entry(self, path: str) -> Entry | None:
        try:
            status = Path(path).stat()
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        return Entry(Path(path).name, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC))

    def _read(self, path: str, target: IO[bytes]) -> None:
        with Path(path).open("rb") as file:
            shutil.copyfileobj(file, target)

    def _write(self, path: str, source: IO[bytes]) -> None:
        with Path(path).open("xb") as file:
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
        Path(folder).mkdir(parents=True, exist_ok=True)
