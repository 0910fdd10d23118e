"""The base class of the folder, FTP and SFTP exchanges, with all the logic that they share."""

import posixpath
import secrets
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from typing import IO, NamedTuple, Self

from skuway.exchange.names import name_pattern, natural_key, readable_name, windows_name
from skuway.product.message import Message

_PARTIAL_UPLOADS = (".part", ".filepart", ".partial", ".tmp", ".crdownload")
_TEMPORARY_PREFIX = ".skuway-"
_LEFTOVER_AGE = timedelta(days=1)
_SIMULTANEOUS_WITHIN = timedelta(seconds=1)
_LINE_BREAKS = frozenset("\r\n")
_GARBLED = frozenset("?\ufffd")
"""What some servers list in place of bytes that are not UTF-8."""


class ExchangeUnavailable(Exception):
    """The server or disk cannot be used now. The text says why, and holds no password."""


class Forbidden(ExchangeUnavailable):
    """Permission is denied for one file or folder. Others may be usable."""


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    modified: datetime


class Listing(NamedTuple):
    files: list[Entry]
    unreachable: list[str]
    """Files whose names the protocol cannot express. Someone has to rename them."""
    in_order_of_arrival: list[str]
    """The final names of unfinished uploads, followed by the names of `files`."""


class _Found(NamedTuple):
    located: str
    entry: Entry


class Tree(ABC):
    """Paths are relative and use slashes. One tree serves one thread.

    A file that is not there raises FileNotFoundError, and a path that leaves the tree
    ValueError. Any other failure raises ExchangeUnavailable. A file whose name is not UTF-8
    goes by that name read as Windows-1252.
    """

    _failures: tuple[type[Exception], ...] = (OSError, UnicodeError)

    def __init__(self, label: str, root: str) -> None:
        self.label = label
        self._root = root

    def files(self, folder: str, pattern: str = "*") -> list[Entry]:
        """List a folder's files, oldest first, without dot files and partial uploads.

        The pattern is matched without letter case. A missing folder has no files.
        """
        return self.listing(folder, pattern).files

    def listing(self, folder: str, pattern: str = "*") -> Listing:
        files, unreachable, uploading = [], [], []
        with self._operation(Message("list"), folder):
            for name in set(map(readable_name, self._names(self._locate(folder)))):
                if name.lower().endswith(_PARTIAL_UPLOADS):
                    uploading.append(posixpath.splitext(name)[0])
                if not _is_complete_upload(name) or not fnmatchcase(name.lower(), pattern.lower()):
                    continue
                if _LINE_BREAKS.isdisjoint(name) and (
                    found := self._find(posixpath.join(folder, name))
                ):
                    files.append(found.entry)
                elif (_LINE_BREAKS | _GARBLED).intersection(name):
                    unreachable.append(" ".join(name.split()))
        files = _in_order_of_arrival(files)
        names = [*sorted(uploading, key=natural_key), *(entry.name for entry in files)]
        return Listing(files, sorted(unreachable), names)

    def exists(self) -> bool:
        """Whether the tree's own folder is there. Any write would make it."""
        with self._operation(Message("look at"), ""):
            return self._is_folder(self._locate(""))

    def entry(self, path: str) -> Entry | None:
        with self._operation(Message("look at"), path):
            found = self._find(path)
            return found.entry if found else None

    def download(self, path: str, target: IO[bytes]) -> None:
        with self._operation(Message("read"), path), self._using(path) as (located, entry):
            size, start = entry.size, target.tell()
            self._read(located, target)
            # A transfer that is cut can look like the end of the file.
            if target.tell() - start < size:
                raise OSError(Message("the transfer ended early"))

    def upload(self, path: str, source: IO[bytes], *, overwrite: bool = False) -> None:
        """Write under a temporary name, then rename. Raises FileExistsError if it is taken."""
        folder = posixpath.dirname(self._locate(path))
        temporary = posixpath.join(folder, f"{_TEMPORARY_PREFIX}{secrets.token_hex(8)}.part")
        with self._operation(Message("write"), path):
            self._make_folder(folder)
            try:
                start = source.tell()
                self._write(temporary, source)
                written = self._entry(temporary)
                if written is None or written.size != source.tell() - start:
                    raise OSError(Message("the transfer ended early"))
                self._rename_to(temporary, path, overwrite)
            except self._failures:
                with suppress(*self._failures):
                    self._remove(temporary)
                raise

    def move(self, source: str, target: str, *, overwrite: bool = False) -> None:
        """Rename a file, making the target's folder. Raises FileExistsError if it is taken."""
        with self._operation(Message("move"), source), self._using(source) as (located, _):
            self._make_folder(posixpath.dirname(self._locate(target)))
            self._rename_to(located, target, overwrite)

    def remove(self, path: str) -> None:
        with self._operation(Message("remove"), path), self._using(path) as (located, _):
            self._remove(located)

    def make_folder(self, folder: str) -> None:
        with self._operation(Message("make"), folder):
            self._make_folder(self._locate(folder))

    def remove_leftovers(self, folder: str) -> None:
        """Remove the temporary files of uploads that were killed long ago."""
        with self._operation(Message("tidy"), folder):
            names = self._names(self._locate(folder))
            for name in (name for name in names if name.startswith(_TEMPORARY_PREFIX)):
                found = self._find(posixpath.join(folder, name))
                if found and datetime.now(UTC) - found.entry.modified > _LEFTOVER_AGE:
                    self._remove(found.located)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _operation(self, verb: str, path: str) -> Iterator[None]:
        try:
            self._connect()
            yield
        except (Gone, _TargetExists):
            raise
        except self._failures as error:
            self.close()
            kind = Forbidden if self._is_forbidden(error) else ExchangeUnavailable
            raise kind(
                Message(
                    "Cannot %(verb)s %(path)s on %(label)s: %(error)s",
                    verb=verb,
                    path=path or Message("the folder"),
                    label=self.label,
                    error=_reason(error),
                )
            ) from error

    def _is_forbidden(self, error: Exception) -> bool:
        return isinstance(error, PermissionError)

    def _may_mean_absent(self, error: Exception) -> bool:
        return isinstance(error, FileNotFoundError)

    def _locate(self, path: str) -> str:
        if path.startswith("/") or ".." in path.split("/") or set(path) & {"\0", "\r", "\n"}:
            raise ValueError(
                Message("%(path)s is not a path inside the exchange.", path=f"{path!r}")
            )
        return posixpath.normpath(posixpath.join(self._root, path))

    def _find(self, path: str) -> _Found | None:
        located = self._locate(path)
        if entry := self._entry(located):
            return _Found(located, entry)

        folder, name = posixpath.split(located)
        listed = windows_name(name)
        if listed and (entry := self._entry(located := posixpath.join(folder, listed))):
            return _Found(located, replace(entry, name=name))
        return None

    @contextmanager
    def _using(self, path: str) -> Iterator[_Found]:
        """A file that someone takes away just after it was found is gone, and no outage."""
        found = self._existing(path)
        try:
            yield found
        except self._failures as error:
            if self._may_mean_absent(error):
                self._existing(path)
            raise

    def _existing(self, path: str) -> _Found:
        if found := self._find(path):
            return found
        raise Gone(Message("There is no %(path)s on %(label)s.", path=path, label=self.label))

    def _rename_to(self, located: str, path: str, overwrite: bool) -> None:
        # Servers disagree on whether a rename replaces, so look first.
        if not overwrite and self._entry(self._locate(path)):
            raise _TargetExists(
                Message("%(path)s exists on %(label)s.", path=path, label=self.label)
            )
        self._rename(located, self._locate(path))

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _connect(self) -> None:
        """Connect, or reconnect if the server has dropped an idle connection."""

    @abstractmethod
    def _names(self, folder: str) -> list[str]: ...

    @abstractmethod
    def _entry(self, path: str) -> Entry | None:
        """Describe a regular file; None for a folder, or where there is nothing."""

    @abstractmethod
    def _is_folder(self, folder: str) -> bool: ...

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
    """The requested file is missing. Any other FileNotFoundError is an outage."""


class _TargetExists(FileExistsError):
    """The requested target exists. Any other FileExistsError is an outage."""


def _is_complete_upload(name: str) -> bool:
    return not name.startswith((".", "~$")) and not name.lower().endswith(_PARTIAL_UPLOADS)


def _in_order_of_arrival(entries: list[Entry]) -> list[Entry]:
    """Sort oldest first. Numbered files that arrive within a second sort by number.

    Copying several files writes `delivery-10` just before `delivery-9`.
    """
    ordered = sorted(entries, key=lambda entry: (entry.modified, natural_key(entry.name)))
    groups: dict[str, list[list[int]]] = defaultdict(list)
    for place, entry in enumerate(ordered):
        series = groups[name_pattern(entry.name)]
        if not series or entry.modified - ordered[series[-1][0]].modified >= _SIMULTANEOUS_WITHIN:
            series.append([])
        series[-1].append(place)

    for places in (places for series in groups.values() for places in series):
        numbered = sorted((ordered[n] for n in places), key=lambda entry: natural_key(entry.name))
        for place, entry in zip(places, numbered, strict=True):
            ordered[place] = entry
    return ordered


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return Message("a name has a character that the server's encoding lacks.")
    return str(error) or Message("the server closed the connection")
