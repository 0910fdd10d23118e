"""What every kind of exchange can do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Self


class ExchangeUnavailable(Exception):
    """The server or disk cannot be used now. The text says why, and holds no password."""


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    modified: datetime


class Tree(ABC):
    """Paths are relative and use slashes. One tree serves one thread.

    A file that is not there raises FileNotFoundError; any other failure raises
    ExchangeUnavailable.
    """

    @abstractmethod
    def files(self, folder: str) -> list[Entry]:
        """List a folder's files, oldest first, without dot files and partial uploads."""

    @abstractmethod
    def entry(self, path: str) -> Entry | None: ...

    @abstractmethod
    def download(self, path: str, target: IO[bytes]) -> None: ...

    @abstractmethod
    def upload(self, path: str, source: IO[bytes], *, overwrite: bool = False) -> None:
        """Write under a temporary name, then rename. Raises FileExistsError if it is taken."""

    @abstractmethod
    def move(self, source: str, target: str, *, overwrite: bool = False) -> None:
        """Rename a file, making the target's folder. Raises FileExistsError if it is taken."""

    @abstractmethod
    def remove(self, path: str) -> None: ...

    @abstractmethod
    def make_folder(self, folder: str) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
