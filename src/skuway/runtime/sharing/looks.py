"""Storing each half's `Look`: how far its scan for changed products has come."""

from typing import TypeVar

from sqlalchemy import select

from skuway.product.encoding import from_json, to_json
from skuway.runtime.jobs.scans import Side
from skuway.runtime.sharing.tables import looks
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert

Look = TypeVar("Look")


def stored_look(tenant: Tenant, side: Side, kind: type[Look]) -> Look | None:
    with tenant.database.read() as connection:
        text = connection.scalar(select(looks.c.look).filter_by(tenant=tenant.name, side=side))
    return from_json(text, kind) if text else None


def store_look(tenant: Tenant, side: Side, look: object) -> None:
    row = {"tenant": tenant.name, "side": side, "look": to_json(look).decode()}
    with tenant.database.write() as connection:
        upsert(connection, looks, [row])
