"""Setting a supplier up on a sample file. Only `deliveries` takes anything in."""

from pathlib import PureWindowsPath
from typing import IO, Any

from fastapi import APIRouter, Request, Response, UploadFile
from msgspec import Struct
from msgspec.structs import asdict
from pydantic import Field

from skuway.hub.intake import set_up
from skuway.hub.intake.feeds.sampling import downloaded
from skuway.hub.intake.feeds.store import changed_settings
from skuway.hub.intake.job import submit
from skuway.hub.intake.set_up import Tried, TriedRow
from skuway.hub.intake.suppliers.store import Sample, Supplier, get_supplier
from skuway.product.message import Message
from skuway.product.not_for_sale import LABELS
from skuway.product.values import refusal
from skuway.runtime.storage.files import StoredFile
from skuway.web.caller import Editor
from skuway.web.field_names import FieldWords
from skuway.web.parameters import Body
from skuway.web.replies import Queued, documented, json_reply
from skuway.web.suppliers.bodies import FeedBody, SampleBody, SupplierBody, Text
from skuway.web.translation import language_of, translate_sentence, translated

router = APIRouter()

_VALUE_CHARACTERS = 80
_REASONS = {str(reason): label for reason, label in LABELS.items()}


class UrlBody(Body):
    supplier: Text = Field("", description="Whose stored secrets may be used, for their server.")
    feed: FeedBody


class DraftBody(SupplierBody):
    sample: SampleBody


class Worded(Struct):
    field: str
    label: str
    before: str | None
    after: str | None


class ShownRow(TriedRow):
    values: list[Worded] = []
    """The differences and what is kept, as the reader's language writes them."""
    why_not_for_sale: list[str] = []


class Preview(Tried):
    rows: list[ShownRow]  # type: ignore[assignment]


@router.post("/supplier-samples", status_code=201, responses=documented(Sample, 201))
def upload_sample(caller: Editor, file: UploadFile) -> Response:
    """Stores a file, to try mappings on. It expires as a job's files do."""
    return _stored(caller, file.file, file.filename or "")


@router.post("/supplier-samples/fetch", status_code=201, responses=documented(Sample, 201))
def fetch_sample(caller: Editor, body: UrlBody) -> Response:
    """Downloads the file at a URL as a sample. Neither the URL nor its login is stored."""
    change = body.feed.as_change(caller.tenant, body.supplier)
    if (access := changed_settings(caller.tenant, body.supplier, change).access) is None:
        raise refusal("no_url", "url", Message("Give the feed's URL."))
    with downloaded(caller.tenant, access) as (path, name), path.open("rb") as file:
        return _stored(caller, file, name)


@router.post("/supplier-samples/guess", responses=documented(Supplier))
def guess_mapping(caller: Editor, body: DraftBody) -> Response:
    """Returns the draft with the sample's columns. A saved supplier keeps its others too."""
    draft = body.as_supplier(caller.tenant, body.name or "")
    set_up.guess_mapping(caller.tenant, draft, _sample(body.sample), keeps_others=bool(body.name))
    return json_reply(draft)


@router.post("/supplier-samples/preview", responses=documented(Preview))
def preview(request: Request, caller: Editor, body: DraftBody) -> Response:
    """Says what the sample's first rows would become under a mapping that need not be saved."""
    draft, language = body.as_supplier(caller.tenant, body.name or ""), language_of(request)
    tried = set_up.try_first_rows(caller.tenant, draft, _sample(body.sample))
    words = FieldWords(caller.tenant, language)

    def said(field: str, value: object) -> str | None:
        return None if value is None else str(words.value(field, value))[:_VALUE_CHARACTERS]

    def shown(row: TriedRow) -> ShownRow:
        values = [
            Worded(
                one.field,
                words.label(one.field, one.store),
                said(one.field, one.before),
                said(one.field, one.after),
            )
            for one in (*row.differences, *row.kept)
        ]
        reasons = [translate_sentence(_REASONS.get(one, one), language) for one in row.not_for_sale]
        members: dict[str, Any] = asdict(row) | {"problems": translated(request, row.problems)}
        return ShownRow(**members, values=values, why_not_for_sale=reasons)

    return json_reply(Preview(list(map(shown, tried.rows)), translated(request, tried.problems)))


@router.post("/suppliers/{name}/deliveries", status_code=202)
def take_in_sample(caller: Editor, name: str, body: SampleBody) -> Queued:
    """Takes the whole of a sample in, as a delivery of the supplier."""
    tenant, sample = caller.tenant, _sample(body)
    supplier = get_supplier(tenant, name)
    file = StoredFile(sample.digest, set_up.sample_size(tenant, sample))
    return Queued(job_id=submit(tenant, supplier.name, file, sample.name, caller.name))


def _sample(body: SampleBody) -> Sample:
    return Sample(body.digest, body.name)


def _stored(caller: Editor, file: IO[bytes], name: str) -> Response:
    plain = "".join(filter(str.isprintable, PureWindowsPath(name).name))[-100:].lstrip(".")
    return json_reply(Sample(caller.tenant.files.put(file).digest, plain or "sample"), 201)
