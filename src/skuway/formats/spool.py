"""Records kept on disk for a later pass, so that memory does not grow with a file."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

Record = TypeVar("Record")

_PAGE_RECORDS = 200


class Spool(Generic[Record]):
    """A list that can be added to, and then read any number of times, also side by side."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets: list[int] = []
        self._last_page: list[Record] = []

    def append(self, record: Record) -> None:
        self._last_page.append(record)
        if len(self._last_page) == _PAGE_RECORDS:
            self._offsets.append(self._file.seek(0, 2))
            pickle.dump(self._last_page, self._file)
            self._last_page = []

    def __iter__(self) -> Iterator[Record]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
        yield from self._last_page
