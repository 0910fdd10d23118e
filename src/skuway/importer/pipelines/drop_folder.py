"""Pacemaker's drop folder: each released bunch of files becomes a pipeline."""

from datetime import datetime
from io import BytesIO
from tempfile import TemporaryFile

from cronsim import CronSim
from sqlalchemy import update

from skuway.exchange import Entry, Tree, open_tree
from skuway.importer.pipelines.bunches import (
    Bunch,
    misnamed_files,
    released_bunches,
    releasing_markers,
)
from skuway.importer.pipelines.file_import import start_pipeline
from skuway.importer.pipelines.tables import uploads
from skuway.importer.pipelines.uploads import Upload, add_upload, find_uploads
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.runtime.jobs.kinds import SYSTEM
from skuway.runtime.jobs.scans import scan
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now


@scan("drop_folder", every=lambda settings: settings.pipelines.scan_seconds, side="shop")
def take_dropped_files(tenant: Tenant) -> None:
    with open_tree(tenant.settings.exchange) as tree:
        folder = _DropFolder(tenant, tree)
        # A run that was killed may have left files that it had already taken.
        folder.clear_taken()
        for bunch in released_bunches(folder.files, folder.markers):
            folder.take(bunch)
            folder.clear_taken()

    if misnamed := misnamed_files(folder.files, folder.markers):
        cause = Message("An .ok file releases it, but no pipeline takes a file of this name.")
        remedy = Message("Name it like product-import_20260101-120000_01.csv.")
        raise Unreadable(Problem("unknown_file_name", cause, remedy, origin=Origin(misnamed[0])))


class _DropFolder:
    def __init__(self, tenant: Tenant, tree: Tree) -> None:
        self._tenant = tenant
        self._tree = tree
        self._path = tenant.settings.pipelines.drop_folder.strip("/")
        # Markers first: a file listed after its marker was seen is whole.
        self.markers = {entry.name: self._lines(entry) for entry in tree.files(self._path, "*.ok")}
        entries = tree.files(self._path, "*.csv") if self.markers else []
        self.files = {entry.name: entry for entry in entries}

    def take(self, bunch: Bunch) -> None:
        stored = [(part, self._store(self.files[part.name])) for part in bunch.parts]
        with self._tenant.database.write():
            taken = [
                add_upload(
                    self._tenant,
                    part.name,
                    file,
                    part.destination,
                    actor=SYSTEM,
                    dropped_at=self.files[part.name].modified,
                )
                for part, file in stored
            ]
            not_before = self._next_turn(bunch.pipeline)
            start_pipeline(self._tenant, bunch.pipeline, SYSTEM, taken, not_before=not_before)

    def clear_taken(self) -> None:
        for upload in find_uploads(self._tenant, uploads.c.dropped_at.is_not(None)):
            entry = self._tree.entry(f"{self._path}/{upload.name}")
            if entry is None or _is_same(entry, upload):
                self._strike_from_markers(upload.name)
                if entry:
                    self._tree.remove(f"{self._path}/{upload.name}")
                self.files.pop(upload.name, None)

            with self._tenant.database.write() as connection:
                connection.execute(update(uploads).filter_by(id=upload.id).values(dropped_at=None))

    def _strike_from_markers(self, name: str) -> None:
        for marker in releasing_markers(name, self.markers):
            # Read again, since its writer may have added to it while we took the bunch.
            entry = self._tree.entry(f"{self._path}/{marker}")
            lines = self._lines(entry) if entry else []
            self.markers[marker] = left = [line for line in lines if line.lower() != name.lower()]
            if left:
                text = BytesIO("".join(f"{line}\n" for line in left).encode())
                self._tree.upload(f"{self._path}/{marker}", text, overwrite=True)
            elif entry:
                self._tree.remove(f"{self._path}/{marker}")
                del self.markers[marker]

    def _lines(self, marker: Entry) -> list[str]:
        _check_size(marker, limits.MARKER_BYTES)
        content = BytesIO()
        self._tree.download(f"{self._path}/{marker.name}", content)
        return content.getvalue().decode("utf-8-sig", errors="replace").split()

    def _store(self, entry: Entry) -> StoredFile:
        _check_size(entry, limits.FILE_BYTES)
        with TemporaryFile() as copy:
            self._tree.download(f"{self._path}/{entry.name}", copy)
            return self._tenant.files.put(copy)

    def _next_turn(self, pipeline: str) -> datetime:
        crons: dict[str, str] = dict(self._tenant.settings.pipelines.cron.items())
        return next(CronSim(crons[pipeline], now())) if pipeline in crons else now()


def _is_same(entry: Entry, upload: Upload) -> bool:
    """As opposed to a new file that was dropped under the old one's name."""
    return entry.size == upload.size and entry.modified == upload.dropped_at


def _check_size(entry: Entry, most_bytes: int) -> None:
    if entry.size > most_bytes:
        cause = Message(
            "It is larger than the limit of %(megabytes)s MB.",
            megabytes=f"{most_bytes // limits.MEGABYTE:,}",
        )
        raise Unreadable(
            Problem("file_too_large", cause, Message("Remove it."), origin=Origin(entry.name))
        )
