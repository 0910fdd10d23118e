"""Files kept in our database and known by their content, so that processes share no disk."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING

from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    String,
    Table,
    select,
    update,
)

from skuway.product.message import Message
from skuway.runtime.storage.database import Database, dialect_insert
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import UtcTime, metadata, now

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK_BYTES = 1024 * 1024
CHUNKS_PER_TRANSACTION = 16

stored_files = Table(
    "stored_file",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("digest", String, primary_key=True),
    Column("size", BigInteger, nullable=False),
    Column("complete", Boolean, nullable=False),
    Column("keep", Boolean, nullable=False),
    Column("stored_at", UtcTime, nullable=False),
)

file_chunks = Table(
    "file_chunk",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("digest", String, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
    ForeignKeyConstraint(
        ["tenant", "digest"], ["stored_file.tenant", "stored_file.digest"], ondelete="CASCADE"
    ),
)


class StoredFile(Struct, frozen=True):
    digest: str
    """The SHA-256 of the content, in hexadecimal."""
    size: int


class FileStore:
    """One tenant's files. Asking for one that is not there raises FileNotFoundError."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant

    def put(self, content: bytes | IO[bytes], *, keep: bool = False) -> StoredFile:
        """Store bytes, or a seekable file from its start.

        A file expires with the jobs of its time, unless it is stored with `keep`.
        """
        source = io.BytesIO(content) if isinstance(content, bytes) else content
        file = _measure(source)

        source.seek(0)
        positions = range(-(-file.size // CHUNK_BYTES))
        with self._database.write():
            if self._register(file, keep):
                return file
            self._write_chunks(file, source, positions[:CHUNKS_PER_TRANSACTION])

        for start in positions[CHUNKS_PER_TRANSACTION::CHUNKS_PER_TRANSACTION]:
            self._write_chunks(file, source, positions[start : start + CHUNKS_PER_TRANSACTION])
        return file

    def size(self, digest: str) -> int:
        query = select(stored_files.c.size).filter_by(**self._key(digest), complete=True)
        with self._database.read() as connection:
            size: int | None = connection.scalar(query)
        if size is None:
            raise FileNotFoundError(
                Message("The stored file %(digest)s has expired or never existed.", digest=digest)
            )
        return size

    def open(self, digest: str) -> IO[bytes]:
        """Return a seekable stream, which holds one chunk in memory and no connection."""
        return io.BufferedReader(_ChunkReader(self, digest), buffer_size=64 * 1024)

    def read(self, digest: str) -> bytes:
        return b"".join(self.chunks(digest))

    def chunks(self, digest: str) -> Iterator[bytes]:
        positions = range(-(-self.size(digest) // CHUNK_BYTES))
        return (self.chunk(digest, position) for position in positions)

    def chunk(self, digest: str, position: int) -> bytes:
        query = select(file_chunks.c.content).filter_by(**self._key(digest), position=position)
        with self._database.read() as connection:
            return bytes(connection.execute(query).scalar_one())

    @contextmanager
    def local_copy(self, digest: str, name: str) -> Iterator[Path]:
        """Lend a temporary copy whose name ends as given, for readers that need a path."""
        with TemporaryDirectory(prefix="skuway-") as folder:
            path = Path(folder, "file-" + re.sub(r"[^\w.-]", "_", name[-40:]))
            with path.open("wb") as copy:
                copy.writelines(self.chunks(digest))
            yield path

    def _key(self, digest: str) -> dict[str, str]:
        return {"tenant": self._tenant, "digest": digest}

    def _register(self, file: StoredFile, keep: bool) -> bool:
        """Note the file as stored now, and tell whether its content is already here."""
        with self._database.write() as connection:
            statement = dialect_insert(connection, stored_files).values(
                **self._key(file.digest), size=file.size, complete=False, keep=keep, stored_at=now()
            )
            renewal = {"stored_at": now(), "keep": True if keep else stored_files.c.keep}
            statement = statement.on_conflict_do_update(
                index_elements=["tenant", "digest"], set_=renewal
            )
            return bool(connection.scalar(statement.returning(stored_files.c.complete)))

    def _write_chunks(self, file: StoredFile, source: IO[bytes], positions: range) -> None:
        key = self._key(file.digest)
        with self._database.write() as connection:
            for position in positions:
                chunk = {**key, "position": position, "content": source.read(CHUNK_BYTES)}
                upsert(connection, file_chunks, [chunk], update=[])
            if source.tell() == file.size:
                connection.execute(update(stored_files).filter_by(**key).values(complete=True))


def _measure(source: IO[bytes]) -> StoredFile:
    source.seek(0)
    digest = hashlib.sha256()
    while block := source.read(CHUNK_BYTES):
        digest.update(block)
    return StoredFile(digest.hexdigest(), source.tell())


class _ChunkReader(io.RawIOBase):
    def __init__(self, store: FileStore, digest: str) -> None:
        self._store = store
        self._digest = digest
        self._size = store.size(digest)
        self._offset = 0
        self._position = -1
        self._chunk = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        start = {io.SEEK_SET: 0, io.SEEK_CUR: self._offset, io.SEEK_END: self._size}[whence]
        if start + offset < 0:
            raise OSError(Message("Cannot seek before the start of a file."))
        self._offset = start + offset
        return self._offset

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if self._offset >= self._size:
            return 0

        position, start = divmod(self._offset, CHUNK_BYTES)
        if position != self._position:
            self._chunk = self._store.chunk(self._digest, position)
            self._position = position

        target = memoryview(buffer)
        piece = self._chunk[start : start + len(target)]
        target[: len(piece)] = piece
        self._offset += len(piece)
        return len(piece)
