"""Drafts that wait for the end of the run. They are kept on disk, since there may be many."""

import pickle
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from skuway.magento.loader.draft import Deferred, Draft
from skuway.product.batches import BATCH_BYTES


class DeferredDrafts:
    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._offsets: list[tuple[str, int]] = []
        self._sizes: dict[int, int] = {}
        self._partners: dict[str, str] = {}
        """Union-find: SKUs that wait for each other, directly or not, have one root."""
        self.keys: set[str] = set()

    def __len__(self) -> int:
        return len(self._offsets)

    def add(self, waiting: Deferred) -> None:
        if self._file is None:
            from tempfile import TemporaryFile

            self._file = TemporaryFile()  # noqa: SIM115 - closed by `close`

        key = waiting.draft.key
        offset = self._file.tell()
        self._offsets.append((key, offset))
        self._sizes[offset] = self._file.write(pickle.dumps(waiting.draft))
        self.keys.add(key)
        for blocker in waiting.blockers:
            if (root := self._root(blocker)) != (own_root := self._root(key)):
                self._partners[root] = own_root

    def batches(self, size: int) -> Iterator[list[Draft]]:
        """Yield the drafts in their order, but with those that wait for each other together."""
        groups = defaultdict(list)
        for key, offset in self._offsets:
            groups[self._root(key)].append(offset)

        offsets: list[int] = []
        held_bytes = 0
        for group in groups.values():
            offsets += group
            held_bytes += sum(self._sizes[offset] for offset in group)
            if len(offsets) >= size or held_bytes > BATCH_BYTES:
                yield self._read(offsets)
                offsets, held_bytes = [], 0
        if offsets:
            yield self._read(offsets)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _root(self, key: str) -> str:
        path = []
        while key in self._partners:
            path.append(key)
            key = self._partners[key]
        self._partners.update(dict.fromkeys(path, key))
        return key

    def _read(self, offsets: list[int]) -> list[Draft]:
        assert self._file
        drafts = []
        for offset in offsets:
            self._file.seek(offset)
            drafts.append(pickle.load(self._file))
        return drafts
