"""The handler of Pacemaker's topic: a large request goes through CSV files and a pipeline."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from skuway.formats.magento_csv.columns import ITEM
from skuway.formats.magento_csv.reader import ProductTable
from skuway.formats.options import ReadOptions
from skuway.formats.table import open_table
from skuway.importer.bulk.changes import open_changes
from skuway.importer.bulk.csv_export import EXISTING, IMAGES, NEW, export_changes
from skuway.importer.bulk.items import Status, item_origin, item_pages
from skuway.importer.bulk.loading import load_items
from skuway.importer.bulk.records import BulkRequest
from skuway.importer.pipelines.definitions import CATALOG, PRODUCT_IMPORT, Destination
from skuway.importer.pipelines.load_options import load_options
from skuway.importer.pipelines.running import StepRun, counted
from skuway.importer.pipelines.states import create_pipeline
from skuway.importer.pipelines.uploads import add_upload
from skuway.magento.destination import open_destination
from skuway.product.change import Action, ProductChange
from skuway.product.structure import Structure
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.records import get_job


def make_pipeline(job: Job, request: BulkRequest) -> None:
    """Write the CSV files, and record them and their pipeline in one transaction."""
    tenant = job.tenant
    stored = {}
    with TemporaryDirectory(prefix="skuway-") as folder, open_destination(tenant.shop) as shop:
        structure = shop.read_structure()
        changes = open_changes(tenant, request, structure)
        for path in export_changes(shop, structure, changes, Path(folder)):
            with path.open("rb") as file:
                stored[path.name] = tenant.files.put(file)

    destination = Destination(CATALOG, PRODUCT_IMPORT)
    mode = Action.DELETE if request.method == "DELETE" else Action.UPSERT
    with job.write():
        uploads = [
            add_upload(tenant, name, file, destination, actor=job.actor, mode=mode)
            for name, file in stored.items()
        ]
        create_pipeline(tenant, CATALOG, job.id, uploads, bulk_uuid=request.uuid)


def import_items(run: StepRun) -> None:
    """The pipeline's product step. Both files load as one, in the order of the request."""
    job, tenant = run.job, run.job.tenant
    open_items = chain.from_iterable(item_pages(tenant, job.id, Status.OPEN))
    left = {item.position for item in open_items}

    with ExitStack() as stack:
        paths = {
            file.name: stack.enter_context(tenant.files.local_copy(file.digest, file.name))
            for file in run.files
        }
        shop = stack.enter_context(open_destination(tenant.shop))
        structure = shop.read_structure()
        options = load_options(job, shop, run.check_not_stopped, structure)
        if IMAGES in paths:
            archive = stack.enter_context(ZipFile(paths[IMAGES]))
            options = replace(options, read_image=_reader_of(archive))

        files = (_numbered_changes(paths[name], structure) for name in (NEW, EXISTING))
        merged = heapq.merge(*files, key=itemgetter(0))
        load_items(job, shop, (change for position, change in merged if position in left), options)

    run.succeed(counted(get_job(tenant, job.id).counts))


def _numbered_changes(path: Path, structure: Structure) -> Iterator[tuple[int, ProductChange]]:
    table = open_table(path)
    changes = ProductTable(table, ReadOptions()).changes(structure)
    positions = [int(cell) for cell, _ in groupby(table.cells_of([ITEM]))]
    for position, change in zip(positions, changes, strict=True):
        change.origin = item_origin(position)
        yield position, change


def _reader_of(archive: ZipFile) -> Callable[[str], bytes | None]:
    names = set(archive.namelist())
    return lambda source: archive.read(source) if source in names else None
