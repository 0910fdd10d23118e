"""Uploads and their dry runs in the JSON API."""

import codecs
import re
import shutil
from pathlib import PureWindowsPath
from tempfile import TemporaryFile
from typing import Annotated, Literal

from fastapi import APIRouter, Form, UploadFile

from skuway.formats.files import wrong_encoding
from skuway.hub.intake.dry_run import request_dry_run, start_for_real
from skuway.hub.intake.sources import LOGIDAV, all_sources
from skuway.hub.intake.suppliers.store import MAGENTO
from skuway.hub.intake.uploads import Upload
from skuway.product import limits
from skuway.product.change import Action
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant
from skuway.web.caller import Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.replies import Queued
from skuway.web.translation import N_

router = APIRouter(tags=["Upload"])


Encoding = Literal["utf-8", "cp1252", "utf-16"]

# The body of a request to Magento's API: a list, or one product.
MAGENTO_JSON = re.compile(rb'\W*\[|\W*"(product|sku)"')


@router.get("/sources")
def list_sources(caller: Viewer) -> list[str]:
    """The kinds of file that can be uploaded: `logidav`, `magento`, and each supplier's."""
    return [source.name for source in all_sources(caller.tenant)]


@router.post("/dry-runs", status_code=202)
def upload_file(
    caller: Editor,
    file: UploadFile,
    source: Annotated[
        str, Form(description="Unless given, the file tells: logidav or magento.")
    ] = "",
    encoding: Annotated[Encoding, Form(description="Of a Magento CSV file.")] = "utf-8",
    mode: Annotated[Action, Form(description="For a file in Magento's form.")] = Action.UPSERT,
) -> Queued:
    """Queues a job that gives the file's receipt in advance, and attaches each difference."""
    name = PureWindowsPath(file.filename or "").name
    if not name.strip(".") or len(name.encode()) > limits.FILE_NAME_BYTES or not name.isprintable():
        raise ApiError(422, "bad_file_name", N_("Give the file a short, plain name."))

    source = source or (LOGIDAV if is_logidavs(file, name) else MAGENTO)
    if source == MAGENTO and encoding != "utf-8" and not name.lower().endswith(".xlsx"):
        stored = store_as_utf8(caller.tenant, file, name, encoding)
    else:
        stored = caller.tenant.files.put(file.file)
    upload = Upload(source, name, stored, mode)
    return Queued(job_id=request_dry_run(caller.tenant, upload, caller.name))


@router.post("/dry-runs/{job_id}/start", status_code=202)
def start(caller: Editor, job_id: int) -> Queued:
    """Takes in the file of a finished dry run. Its changes then go to the shop."""
    return Queued(job_id=start_for_real(caller.tenant, job_id, caller.name))


def is_logidavs(file: UploadFile, name: str) -> bool:
    start = file.file.read(1024)
    file.file.seek(0)
    return name.lower().endswith(".json") and not MAGENTO_JSON.match(start)


def store_as_utf8(tenant: Tenant, file: UploadFile, name: str, encoding: str) -> StoredFile:
    with TemporaryFile() as recoded:
        try:
            shutil.copyfileobj(codecs.EncodedFile(file.file, "utf-8", encoding), recoded)
        except UnicodeError:
            raise wrong_encoding(name, encoding) from None
        return tenant.files.put(recoded)
