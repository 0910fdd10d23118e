"""When each file in a `pending` folder was first seen. An upload that stalls keeps its place."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, select

from skuway.runtime.sharing.tables import arrivals
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import now


def note_arrivals(tenant: Tenant, folder: str, names: Sequence[str]) -> dict[str, datetime]:
    """Given the folder's files, oldest first, return when each arrived."""
    place = {"tenant": tenant.name, "folder": folder}
    with tenant.database.read() as connection:
        known = dict(
            connection.execute(select(arrivals.c.name, arrivals.c.at).filter_by(**place)).all()
        )

    at = now()
    new = [name for name in dict.fromkeys(names) if name not in known]
    found = {name: at + timedelta(microseconds=turn) for turn, name in enumerate(new)}
    if gone := known.keys() - set(names):
        forget_arrivals(tenant, folder, list(gone))
    if found:
        with tenant.database.write() as connection:
            upsert(
                connection,
                arrivals,
                [place | {"name": name, "at": one} for name, one in found.items()],
            )
    return known | found


def forget_arrivals(tenant: Tenant, folder: str, names: Sequence[str]) -> None:
    theirs = delete(arrivals).filter_by(tenant=tenant.name, folder=folder)
    with tenant.database.write() as connection:
        connection.execute(theirs.where(arrivals.c.name.in_(names)))


def arrival_of(tenant: Tenant, folder: str, name: str) -> datetime | None:
    query = select(arrivals.c.at).filter_by(tenant=tenant.name, folder=folder, name=name)
    with tenant.database.read() as connection:
        at: datetime | None = connection.scalar(query)
    return at
