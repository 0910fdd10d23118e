"""Taking the files that sources drop in their folders.

A file is read to its end before it is taken, to tell that its upload is over. That is slow for a
huge one, so a folder that holds a large file is left to a second scan.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from skuway.exchange import Entry
from skuway.hub.catalog.structure import current_structure
from skuway.hub.intake.job import enqueue_file
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.sources import Source, all_sources
from skuway.product.limits import MEGABYTE
from skuway.runtime.jobs.scans import scan, wake_scan
from skuway.runtime.sharing.file_drops import UploadCheck, take_files
from skuway.runtime.storage.installation import Tenant

LARGE_FILE_BYTES = 10 * MEGABYTE


@scan("intake", every=lambda settings: settings.logidav.interval_seconds, side="hub")
def look_for_files(tenant: Tenant) -> None:
    def has_only_small(files: Sequence[Entry]) -> bool:
        if has_large := _has_large(files):
            wake_scan(tenant, look_for_large_files.name)
        return not has_large

    _take(tenant, has_only_small)


@scan("intake-large", every=lambda _: 3600, side="hub", on_every_heartbeat=False)
def look_for_large_files(tenant: Tenant) -> None:
    """It also takes the small files beside a large one, so that a source's files stay in order."""
    _take(tenant, _has_large)


def _has_large(files: Sequence[Entry]) -> bool:
    return any(one.size > LARGE_FILE_BYTES for one in files)


def _take(tenant: Tenant, only_if: Callable[[Sequence[Entry]], bool]) -> None:
    patience = tenant.settings.logidav.upload_patience_seconds
    for source in all_sources(tenant):
        if source.folder:
            check = UploadCheck(partial(_read, tenant, source), patience, source.quiet_seconds)
            enqueue = partial(enqueue_file, tenant, source.name)
            take_files(tenant, source.folder, check, enqueue, only_if)


def _read(tenant: Tenant, source: Source, path: Path, name: str) -> None:
    source.read(path, name, Translator(tenant, source.name, current_structure(tenant)))
