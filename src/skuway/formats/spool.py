"""Records kept on disk for a later pass, so that memory does not grow with a file."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

Record = TypeVar("Record")

_PAGE_RECORDS = 200
_PAGE_BYTES = 1024 * 1024


class Spool(Generic[Record]):
    """A list that can be added to, and then read any number of times, also side by side."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets: list[int] = []
        self._last_page: list[bytes] = []
        self._last_page_bytes = 0

    def append(self, record: Record) -> None:
        self._last_page.append(pickled := pickle.dumps(record))
        self._last_page_bytes += len(pickled)
        if len(self._last_page) == _PAGE_RECORDS or self._last_page_bytes > _PAGE_BYTES:
            self._offsets.append(self._file.seek(0, 2))
            pickle.dump(self._last_page, self._file)
            self._last_page, self._last_page_bytes = [], 0

    def __iter__(self) -> Iterator[Record]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield from map(pickle.loads, pickle.load(self._file))
        yield from map(pickle.loads, self._last_page)
