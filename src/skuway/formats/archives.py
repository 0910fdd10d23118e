"""gzip and ZIP files. Nothing is ever written under a name that an archive gives."""

import gzip
import posixpath
import weakref
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.resources import is_out_of_resources
from skuway.product.structure import name_key
from skuway.product.values import shown

_TABLES = (".csv", ".tsv", ".txt", ".xml", ".json", ".jsonl", ".xlsx", ".xls", ".ods")
_ENCRYPTED = 0x1


class Unpacker:
    """Its files last as long as it does."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        folder = TemporaryDirectory(prefix="skuway-")
        weakref.finalize(self, folder.cleanup)
        self._folder = Path(folder.name)
        by_ratio = path.stat().st_size * limits.ARCHIVE_RATIO
        self._room = min(max(limits.ARCHIVE_BYTES, by_ratio), limits.FILE_BYTES)

    def gunzip(self) -> Path:
        with self._reading(), gzip.open(self._path) as source:
            return self._copy(source)

    def _copy(self, source: IO[bytes] | gzip.GzipFile) -> Path:
        target = self._folder / str(len(list(self._folder.iterdir())))
        with target.open("wb") as file:
            while chunk := source.read(limits.MEGABYTE):
                self._check_size(file.tell() + len(chunk))
                file.write(chunk)
        return target

    def _check_size(self, size: int) -> None:
        if size > self._room:
            megabytes = f"{self._room // limits.MEGABYTE:,}"
            cause = Message("The archive unpacks to more than %(size)s MB.", size=megabytes)
            raise self._unreadable("file_too_large", cause, Message("Split it."))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (
            OSError,
            EOFError,
            BadZipFile,
            zlib.error,
            ValueError,
            NotImplementedError,
        ) as error:
            if is_out_of_resources(error):
                raise
            cause = Message("The archive is cut short or damaged.")
            remedy = Message("Send the whole file again.")
            raise self._unreadable("cut_short", cause, remedy) from error

    def _unreadable(self, code: str, cause: str, remedy: str = "") -> Unreadable:
        return Unreadable(Problem(code, cause, remedy, origin=Origin(self._name)))


class ZipArchive(Unpacker):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        with self._reading():
            self._zip = ZipFile(path)
        weakref.finalize(self, self._zip.close)

        members = self._zip.infolist()
        self._check(members)
        self._members = {
            _plain_path(member.filename): member for member in members if _is_content(member)
        }
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        for member_path in self._members:
            self._by_file_name[posixpath.basename(member_path)].append(member_path)

    def tables(self) -> list[ZipInfo]:
        """Return the files that may hold products, the largest first."""
        found = [member for path, member in self._members.items() if path.endswith(_TABLES)]
        if not found:
            names = ", ".join(shown(one.filename) for one in list(self._members.values())[:5])
            cause = Message("The archive holds no table, XML or JSON file.")
            remedy = names and Message("It has %(names)s.", names=names)
            raise self._unreadable("no_table", cause, remedy)
        if len(found) > limits.ARCHIVE_TABLES:
            cause = Message(
                "The archive holds more than %(count)s tables.", count=limits.ARCHIVE_TABLES
            )
            raise self._unreadable("several_tables", cause, Message("Split it."))
        return sorted(found, key=lambda member: -member.file_size)

    def unpack(self, member: ZipInfo) -> Path:
        with self._reading(), self._zip.open(member) as source:
            return self._copy(source)

    def image(self, named: str) -> bytes | None:
        """Find a file by the end of its path, or by its name if no other has that.

        One that is too large for an image is cut just past the limit.
        """
        path = _plain_path(named).lstrip("./")
        namesakes = self._by_file_name.get(posixpath.basename(path), [])
        found = [one for one in namesakes if one == path]
        found = found or [one for one in namesakes if one.endswith(f"/{path}")] or namesakes
        if len(found) != 1:
            return None
        with self._reading(), self._zip.open(self._members[found[0]]) as source:
            return source.read(limits.IMAGE_BYTES + 1)

    def _check(self, members: list[ZipInfo]) -> None:
        if len(members) > limits.ARCHIVE_FILES:
            count = f"{limits.ARCHIVE_FILES:,}"
            cause = Message("The archive holds more than %(count)s files.", count=count)
            raise self._unreadable("file_too_large", cause, Message("Split it."))
        self._check_size(sum(member.file_size for member in members))

        for member in members:
            path = _plain_path(member.filename)
            if path.startswith("/") or ".." in path.split("/"):
                cause = Message("The path %(path)s leads out of the archive.", path=shown(path))
                raise self._unreadable("bad_archive", cause, Message("Pack it again."))
            if member.flag_bits & _ENCRYPTED:
                cause = Message("The archive is locked with a password.")
                raise self._unreadable("bad_archive", cause, Message("Ask for it without one."))


def _plain_path(path: str) -> str:
    return name_key(path.replace("\\", "/"))


def _is_content(member: ZipInfo) -> bool:
    """Not a folder, nor what macOS and Office leave beside a file."""
    path = _plain_path(member.filename)
    is_hidden = posixpath.basename(path).startswith((".", "~$")) or path.startswith("__macosx/")
    return not path.endswith("/") and not is_hidden
