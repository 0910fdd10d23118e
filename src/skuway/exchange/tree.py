"""What every kind of exchange can do, written once over a few calls that each kind supplies."""

import posixpath
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from typing import IO, Self

_PARTIAL_UPLOADS = (".part", ".filepart", ".partial", ".tmp", ".crdownload")
_OUR_TEMPORARY = ".skuway-"
_LEFTOVER_AGE = timedelta(days=1)


class ExchangeUnavailable(Exception):
    """The server or disk cannot be used now. The text says why, and holds no password."""


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    modified: datetime


class Tree(ABC):
    """Paths are relative and use slashes. One tree serves one thread.

    A file that is not there raises FileNotFoundError, and a path that leaves the tree
    ValueError. Any other failure raises ExchangeUnavailable.
    """

    _failures: tuple[type[Exception], ...] = (OSError, UnicodeError)

    def __init__(self, label: str, root: str) -> None:
        self.label = label
        self._root = root

    def files(self, folder: str, pattern: str = "*") -> list[Entry]:
        """List a folder's files, oldest first, without dot files and partial uploads.

        The pattern is matched without letter case. A missing folder has no files.
        """
        with self._attempt("list", folder):
            names = [name for name in self._names(self._locate(folder)) if _is_whole(name)]
            wanted = [name for name in names if fnmatchcase(name.lower(), pattern.lower())]
            entries = self._entries(folder, wanted)
        return sorted(entries, key=lambda entry: (entry.modified, entry.name))

    def entry(self, path: str) -> Entry | None:
        with self._attempt("look at", path):
            return self._entry(self._locate(path))

    def download(self, path: str, target: IO[bytes]) -> None:
        with self._attempt("read", path):
            size, start = self._existing(path).size, target.tell()
            self._read(self._locate(path), target)
            # A transfer that is cut can look like the end of the file.
            if target.tell() - start < size:
                raise OSError("the transfer ended early")

    def upload(self, path: str, source: IO[bytes], *, overwrite: bool = False) -> None:
        """Write under a temporary name, then rename. Raises FileExistsError if it is taken."""
        folder = posixpath.dirname(self._locate(path))
        temporary = posixpath.join(folder, f"{_OUR_TEMPORARY}{secrets.token_hex(8)}.part")
        with self._attempt("write", path):
            self._make_folder(folder)
            try:
                start = source.tell()
                self._write(temporary, source)
                written = self._entry(temporary)
                if written is None or written.size != source.tell() - start:
                    raise OSError("the transfer ended early")
                self._place(temporary, path, overwrite)
            except self._failures:
                with suppress(*self._failures):
                    self._remove(temporary)
                raise

    def move(self, source: str, target: str, *, overwrite: bool = False) -> None:
        """Rename a file, making the target's folder. Raises FileExistsError if it is taken."""
        with self._attempt("move", source):
            self._existing(source)
            self._make_folder(posixpath.dirname(self._locate(target)))
            self._place(self._locate(source), target, overwrite)

    def remove(self, path: str) -> None:
        with self._attempt("remove", path):
            self._existing(path)
            self._remove(self._locate(path))

    def make_folder(self, folder: str) -> None:
        with self._attempt("make", folder):
            self._make_folder(self._locate(folder))

    def remove_leftovers(self, folder: str) -> None:
        """Remove the temporary files of uploads that were killed long ago."""
        with self._attempt("tidy", folder):
            names = self._names(self._locate(folder))
            for entry in self._entries(folder, [n for n in names if n.startswith(_OUR_TEMPORARY)]):
                if datetime.now(UTC) - entry.modified > _LEFTOVER_AGE:
                    self._remove(self._locate(posixpath.join(folder, entry.name)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _attempt(self, verb: str, path: str) -> Iterator[None]:
        try:
            self._connect()
            yield
        except (Gone, _Taken):
            raise
        except self._failures as error:
            self.close()
            raise ExchangeUnavailable(
                f"Cannot {verb} {path or 'the folder'} on {self.label}: {_reason(error)}"
            ) from error

    def _locate(self, path: str) -> str:
        if path.startswith("/") or ".." in path.split("/") or set(path) & {"\0", "\r", "\n"}:
            raise ValueError(f"{path!r} is not a path inside the exchange.")
        return posixpath.normpath(posixpath.join(self._root, path))

    def _entries(self, folder: str, names: list[str]) -> list[Entry]:
        found = (self._entry(self._locate(posixpath.join(folder, name))) for name in names)
        return [entry for entry in found if entry]

    def _existing(self, path: str) -> Entry:
        if entry := self._entry(self._locate(path)):
            return entry
        raise Gone(f"There is no {path} on {self.label}.")

    def _place(self, located: str, path: str, overwrite: bool) -> None:
        # Servers disagree on whether a rename replaces, so look first.
        if not overwrite and self._entry(self._locate(path)):
            raise _Taken(f"{path} exists on {self.label}.")
        self._rename(located, self._locate(path))

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _connect(self) -> None:
        """Have a live connection, dialling again if the server dropped an idle one."""

    @abstractmethod
    def _names(self, folder: str) -> list[str]: ...

    @abstractmethod
    def _entry(self, path: str) -> Entry | None:
        """Describe a regular file; None for a folder, or where there is nothing."""

    @abstractmethod
    def _read(self, path: str, target: IO[bytes]) -> None: ...

    @abstractmethod
    def _write(self, path: str, source: IO[bytes]) -> None: ...

    @abstractmethod
    def _rename(self, source: str, target: str) -> None:
        """Rename, replacing the target if there is one."""

    @abstractmethod
    def _remove(self, path: str) -> None: ...

    @abstractmethod
    def _make_folder(self, folder: str) -> None:
        """Make a folder and its parents, unless they exist."""


class Gone(FileNotFoundError):
    """The caller's own file, as opposed to a missing key file or a vanished mount."""


class _Taken(FileExistsError):
    """The caller's own target, as opposed to a file in the way of a folder."""


def _is_whole(name: str) -> bool:
    hidden = name.startswith((".", "~$")) or not set(name).isdisjoint("\r\n")
    return not hidden and not name.lower().endswith(_PARTIAL_UPLOADS)


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "a file's name is not UTF-8. Rename it; for FTP, or add ?encoding= to the URL."
    return str(error) or "the server closed the connection"
