"""Views of the products grid that a tenant's people have saved for each other."""

from msgspec import Struct
from sqlalchemy import Column, String, Table, Text, UniqueConstraint, delete, select

from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import RowId, metadata

views = Table(
    "grid_view",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("name", String, nullable=False),
    Column("query", Text, nullable=False),
    UniqueConstraint("tenant", "name", name="grid_view_by_name"),
)


class View(Struct):
    id: int
    name: str
    query: str
    """The query string of the grid's address."""


def list_views(tenant: Tenant) -> list[View]:
    query = select(*views.c["id", "name", "query"]).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        found = [View(*row) for row in connection.execute(query)]
    return sorted(found, key=lambda view: view.name.casefold())


def save_view(tenant: Tenant, name: str, query: str) -> View:
    """It replaces a view of the same name."""
    key = {"tenant": tenant.name, "name": name}
    with tenant.database.write() as connection:
        upsert(connection, views, [{**key, "query": query}], key=list(key))
        view_id = connection.execute(select(views.c.id).filter_by(**key)).scalar_one()
    return View(view_id, name, query)


def delete_view(tenant: Tenant, view_id: int) -> bool:
    """Tell whether there was such a view."""
    with tenant.database.write() as connection:
        return bool(
            connection.execute(delete(views).filter_by(tenant=tenant.name, id=view_id)).rowcount
        )
