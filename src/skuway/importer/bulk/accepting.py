"""Taking a bulk request: it is checked and stored whole before its sender gets a reply."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from uuid import uuid4

from msgspec.structs import replace
from sqlalchemy import insert, update

from skuway.formats.json_items import read_items
from skuway.importer.bulk.changes import checked_item_sku
from skuway.importer.bulk.consumer import Queued, consume
from skuway.importer.bulk.decision import choose_way, decide_topic
from skuway.importer.bulk.items import BODY_NAME, PAGE, Status, deadline
from skuway.importer.bulk.records import UserType
from skuway.importer.bulk.tables import items, requests
from skuway.product import limits
from skuway.product.change import sku_key
from skuway.product.encoding import to_json
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Refused
from skuway.runtime.jobs.tables import jobs
from skuway.runtime.storage.database import lock
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import insert_rows

REQUEST = "The request"


class Sender(NamedTuple):
    name: str
    user_type: UserType
    user_id: int


class Accepted(NamedTuple):
    uuid: str
    hashes: list[bytes]
    """The SHA-256 of each item."""


class _Line(NamedTuple):
    sku: str
    start: int
    digest: bytes


def accept_request(
    tenant: Tenant, sender: Sender, method: str, store: str | None, body: IO[bytes]
) -> Accepted:
    """A body that is not in Magento's shape raises ProblemError, and nothing of it is kept."""
    with TemporaryFile() as copy:
        lines = list(_copy_items(body, method, copy))
        stored = tenant.files.put(copy)

    uuid = str(uuid4())
    topic = decide_topic(method, len(lines), tenant.settings.bulk)
    with tenant.database.write() as connection:
        # So that requests become visible in the order of their ids.
        lock(connection, f"bulk requests of {tenant.name}")
        job_id = consume.enqueue(
            tenant,
            Queued(uuid),
            title=Message("Bulk request %(uuid)s", uuid=uuid),
            actor=sender.name,
            files={BODY_NAME: stored},
        )
        connection.execute(update(jobs).filter_by(id=job_id).values(total=len(lines)))
        connection.execute(
            insert(requests).values(
                id=job_id,
                tenant=tenant.name,
                uuid=uuid,
                method=method,
                store=store,
                topic=topic,
                way=choose_way(topic, tenant.settings.shop),
                user_type=sender.user_type,
                user_id=sender.user_id,
                size=len(lines),
                body=stored.digest,
                retried=False,
                expires_at=deadline(tenant),
            )
        )
        _insert_items(tenant, job_id, lines)
    return Accepted(uuid, [line.digest for line in lines])


def _copy_items(body: IO[bytes], method: str, copy: IO[bytes]) -> Iterator[_Line]:
    """Write the items one a line, so that each can be found again without parsing the rest."""
    start = 0
    for number, item in enumerate(read_items(body, REQUEST, max_items=limits.REQUEST_ITEMS), 1):
        try:
            sku, text = checked_item_sku(item, method), to_json(item)
        except Refused as refused:
            problem = replace(refused.problem, origin=Origin(REQUEST, number, "item"))
            raise Refused(problem) from None
        except UnicodeEncodeError:
            cause = Message("It holds half of a surrogate pair.")
            raise Refused(
                Problem("bad_json", cause, origin=Origin(REQUEST, number, "item"))
            ) from None

        # A SKU that is too long or holds a NUL is refused later, from the item itself.
        yield _Line(
            sku[: 2 * limits.SKU_CHARACTERS].replace("\0", ""), start, sha256(text).digest()
        )
        start += copy.write(text + b"\n")


def _insert_items(tenant: Tenant, request_id: int, lines: list[_Line]) -> None:
    shared = {"request_id": request_id, "tenant": tenant.name, "status": Status.OPEN}
    rows = (
        {"position": position, "sku": line.sku, "sku_key": sku_key(line.sku), "start": line.start}
        for position, line in enumerate(lines)
    )
    with tenant.database.write() as connection:
        while page := list(islice(rows, PAGE)):
            insert_rows(connection, items, page, **shared)
