"""Downloading, moving and uploading files in shared folders, without overwriting any."""

import hashlib
import posixpath
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from skuway.exchange.tree import Entry, Tree


@dataclass(frozen=True)
class Copy:
    """A local copy of a file on the exchange. Its SHA-256 digest identifies the content."""

    path: Path
    digest: str


@contextmanager
def local_copy(tree: Tree, path: str) -> Iterator[Copy]:
    with TemporaryDirectory(prefix="skuway-") as folder:
        local = Path(folder, "copy" + posixpath.splitext(path)[1][:16])
        with local.open("wb") as file:
            tree.download(path, file)
        yield Copy(local, digest_of(local))


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def quiet_for(tree: Tree, folder: str, entry: Entry) -> timedelta:
    """Say how long ago a file was last written to, by the server's own clock.

    Our clock cannot tell: servers run late, and some report local time as UTC.
    """
    probe = posixpath.join(folder, f".skuway-clock-{secrets.token_hex(8)}")
    tree.upload(probe, BytesIO())
    now = tree.entry(probe)
    tree.remove(probe)

    is_untouched = tree.entry(posixpath.join(folder, entry.name)) == entry
    return max(now.modified - entry.modified, timedelta()) if now and is_untouched else timedelta()


def free_name(tree: Tree, folder: str, name: str) -> str:
    return next(one for one in _names(name) if not tree.entry(posixpath.join(folder, one)))


def move_into(tree: Tree, path: str, folder: str, name: str | None = None) -> str:
    """Move a file, numbering its name if that is taken. Return the name it got."""
    names = _names(name or posixpath.basename(path))
    while True:
        candidate = next(names)
        with suppress(FileExistsError):
            tree.move(path, posixpath.join(folder, candidate))
            return candidate


def put_once(tree: Tree, local: Path, folder: str, name: str) -> str:
    """Upload a file, numbering its name if other content has it. Doing it again adds nothing."""
    names = _names(name)
    while True:
        candidate = next(names)
        path = posixpath.join(folder, candidate)
        if entry := tree.entry(path):
            if _has_content(tree, path, entry, local):
                return candidate
            continue
        with suppress(FileExistsError), local.open("rb") as file:
            tree.upload(path, file)
            return candidate


def _has_content(tree: Tree, path: str, entry: Entry, local: Path) -> bool:
    if entry.size != local.stat().st_size:
        return False
    with local_copy(tree, path) as there:
        return there.digest == digest_of(local)


def _names(name: str) -> Iterator[str]:
    yield name
    stem, suffix = posixpath.splitext(name)
    for number in count(2):
        yield f"{stem}.{number}{suffix}"
