"""The hub's copy of the shop's structure."""

from hashlib import sha256
from io import BytesIO

from msgspec import DecodeError
from sqlalchemy import Column, String, Table, Text, select

from skuway.exchange import ExchangeUnavailable, open_tree
from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.rows import lock_catalog
from skuway.hub.catalog.waiting import nudge_waiting
from skuway.magento.destination import ShopUnavailable, open_destination
from skuway.product.encoding import from_json, to_json
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import UtcTime, metadata, now

structures = Table(
    "catalog_structure",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("digest", String, nullable=False),
    Column("changed_at", UtcTime, nullable=False),
    # The digest of the completeness rules by which the products' figures were worked out.
    Column("measured_by", String),
    Column("document", Text, nullable=False),
)

_decoded: dict[str, tuple[str, Structure]] = {}
"""By tenant, the digest and the structure that this process saw last."""


def current_structure(tenant: Tenant) -> Structure:
    """Return the stored structure, reading it first if there is none. Cheap enough a request."""
    return stored_structure(tenant) or refresh_structure(tenant)


def stored_structure(tenant: Tenant) -> Structure | None:
    with tenant.database.read() as connection:
        digest = connection.scalar(select(structures.c.digest).filter_by(tenant=tenant.name))
        if digest is None:
            return None

        known = _decoded.get(tenant.name)
        if known is None or known[0] != digest:
            row = connection.execute(select(structures).filter_by(tenant=tenant.name)).one()
            known = _decoded[tenant.name] = (row.digest, from_json(row.document, Structure))
        return known[1]


def refresh_structure(tenant: Tenant) -> Structure:
    """Read the structure again. Raises ShopUnavailable or ExchangeUnavailable."""
    if reaches_shop(tenant):
        with open_destination(tenant.shop) as shop:
            structure = shop.read_structure()
    else:
        structure = _published_structure(tenant)

    if structure != stored_structure(tenant):
        _store(tenant, structure)
    return structure


def freshest_structure(tenant: Tenant) -> Structure:
    """Read the structure again, or make do with the stored one during an outage."""
    try:
        return refresh_structure(tenant)
    except (ShopUnavailable, ExchangeUnavailable):
        if structure := stored_structure(tenant):
            return structure
        raise


def reaches_shop(tenant: Tenant) -> bool:
    """False for a hub that runs apart from the shop side, joined only by the exchange."""
    sides = tenant.installation.settings.worker.sides
    return "shop" in sides or bool(tenant.settings.shop.database or tenant.settings.shop.api)


def _published_structure(tenant: Tenant) -> Structure:
    path, content = tenant.settings.menzzo.structure_file, BytesIO()
    with open_tree(tenant.settings.exchange) as tree:
        try:
            tree.download(path, content)
            return from_json(content.getvalue(), Structure)
        except (FileNotFoundError, DecodeError):
            raise ExchangeUnavailable(
                Message(
                    "The shop side has not published the shop's structure as %(path)s on"
                    " %(label)s. Start it, or set shop.database.",
                    path=path,
                    label=tree.label,
                )
            ) from None


def _store(tenant: Tenant, structure: Structure) -> None:
    document = to_json(structure)
    row = {
        "tenant": tenant.name,
        "digest": sha256(document).hexdigest(),
        "changed_at": now(),
        "measured_by": Completeness(tenant.settings.completeness, structure).rules,
        "document": document.decode(),
    }
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        upsert(connection, structures, [row], update=["digest", "changed_at", "document"])
        # The shop may now have what they wait for.
        nudge_waiting(tenant)
