"""What the shop's answers change in the catalog. Their order and repetition do not matter."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, bindparam, select, update

from skuway.formats.feedback import Answer, Verdict
from skuway.hub.catalog.early_links import settle_early_links
from skuway.hub.catalog.outbox_tables import deliveries
from skuway.hub.catalog.records import State
from skuway.hub.catalog.rows import json_text, lock_catalog
from skuway.hub.catalog.tables import products
from skuway.product.change import sku_key
from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem
from skuway.runtime.notify.ids import ChangedId, tell_logidav
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among
from skuway.runtime.tables import now

_SHOP_WARNING = "shop_warning"
_NOT_WRITTEN = (Verdict.REFUSED, Verdict.SUPERSEDED)


class _ProductRow(Struct):
    """The columns of a product's row that an answer reads or writes."""

    id: int
    sku_key: str
    sku: str
    version: int
    published_version: int
    deleted: bool
    new_product_id: str | None
    state: str
    problems: str
    live_version: int | None
    magento_id: int | None
    url: str | None


_WRITTEN_COLUMNS = ("state", "problems", "live_version", "magento_id", "url")


def apply_answers(
    connection: Connection, tenant: Tenant, answers: Sequence[Answer], feedback: str, export: str
) -> list[Answer]:
    """Apply a batch of one file's answers, and return those for SKUs that the hub lacks."""
    lock_catalog(connection, tenant)
    keys = {sku_key(answer.sku) for answer in answers}
    query = select(*(products.c[name] for name in _ProductRow.__struct_fields__))
    query = query.filter_by(tenant=tenant.name).where(among(products.c.sku_key, keys))
    stored_rows = {row.sku_key: _ProductRow(*row) for row in connection.execute(query)}
    earlier_ids = {key: stored.magento_id for key, stored in stored_rows.items()}

    unversioned = {sku_key(answer.sku) for answer in answers if answer.version is None}
    sent_versions = _versions_in(connection, tenant, export, unversioned)

    receipts, is_clean_by_key = [], {}
    for answer in answers:
        key = sku_key(answer.sku)
        if stored := stored_rows.get(key):
            version = answer.version or sent_versions.get(key)
            _apply(stored, answer, version)
            if version and answer.result is not Verdict.SUPERSEDED:
                # A receiver without our columns does not tell of warnings.
                is_clean_by_key[key] = version, bool(answer.version) and not answer.error
            if version:
                receipts.append(_receipt(answer, key, version, feedback))

    _store(connection, tenant, list(stored_rows.values()), receipts)
    settle_early_links(connection, tenant, is_clean_by_key)
    tell_logidav(
        tenant,
        [
            ChangedId(one.sku, one.magento_id, one.new_product_id, one.url)
            for key, one in stored_rows.items()
            if one.magento_id and one.magento_id != earlier_ids[key]
        ],
    )
    return [answer for answer in answers if sku_key(answer.sku) not in stored_rows]


def answered_versions(tenant: Tenant, answers: Sequence[Answer], export: str) -> dict[str, int]:
    """Return by `sku_key` the versions that the shop will not be sent again.

    A product that could not be created is not among them: its next save tries it again, whole.
    """
    unversioned = {sku_key(answer.sku) for answer in answers if answer.version is None}
    refused = {sku_key(answer.sku) for answer in answers if answer.result is Verdict.REFUSED}
    in_shop = select(products.c.sku_key).filter_by(tenant=tenant.name)
    in_shop = in_shop.where(products.c.sku_key.in_(refused), products.c.magento_id.is_not(None))
    with tenant.database.read() as connection:
        sent_versions = _versions_in(connection, tenant, export, unversioned)
        existing = set(connection.scalars(in_shop))

    versions: dict[str, int] = {}
    for answer in answers:
        key = sku_key(answer.sku)
        if answer.result is not Verdict.REFUSED or answer.magento_id or key in existing:
            version = answer.version or sent_versions.get(key, 0)
            versions[key] = max(version, versions.get(key, 0))
    return versions


def _apply(stored: _ProductRow, answer: Answer, version: int | None) -> None:
    if version is None:
        # Nothing says which version it answers, so it cannot make one live.
        stored.magento_id = stored.magento_id or answer.magento_id
        return
    if not (stored.live_version or 0) <= version <= stored.version:
        return

    is_current = version >= stored.published_version
    # Without our columns, a deletion is answered by a row without an id.
    is_gone = is_current and stored.deleted and answer.version is None and not answer.magento_id
    # Only after a restore does the shop have a later version than the hub's last.
    is_overtaken = is_current and answer.result is Verdict.SUPERSEDED
    if answer.result in _NOT_WRITTEN and not (is_gone or is_overtaken):
        if is_current and stored.state != State.LIVE:
            stored.state = State.REFUSED.value
            stored.problems = json_text([refusal_of(answer)])
        return

    stored.live_version = stored.version if is_current else version
    stored.magento_id = answer.magento_id
    stored.url = answer.page_url or (stored.url if answer.version is None else None)
    if is_current:
        stored.state = State.LIVE.value
        stored.problems = json_text(_warnings(stored, answer))


def refusal_of(answer: Answer, origin: Origin | None = None) -> Problem:
    cause = answer.error or Message("The shop gave no id for it.")
    return Problem("refused_by_shop", cause, sku=answer.sku, origin=origin)


def _warnings(stored: _ProductRow, answer: Answer) -> list[Problem]:
    earlier = from_json(stored.problems, list[Problem])
    ours = [one for one in earlier if one.warning and one.code != _SHOP_WARNING]
    return [*ours, Problem(_SHOP_WARNING, answer.error, warning=True)] if answer.error else ours


def _versions_in(
    connection: Connection, tenant: Tenant, export: str, keys: set[str]
) -> dict[str, int]:
    query = select(deliveries.c.sku_key, deliveries.c.version)
    query = query.filter_by(tenant=tenant.name, export=export).where(
        among(deliveries.c.sku_key, keys)
    )
    return {row.sku_key: row.version for row in connection.execute(query)} if keys else {}


def _receipt(answer: Answer, key: str, version: int, feedback: str) -> dict[str, Any]:
    return {
        "key": key,
        "number": version,
        "result": answer.result.value,
        "error": answer.error or None,
        "magento_id": answer.magento_id,
        "feedback": feedback,
    }


def _store(
    connection: Connection,
    tenant: Tenant,
    stored_rows: list[_ProductRow],
    receipts: list[dict[str, Any]],
) -> None:
    if stored_rows:
        rows = [
            {"row_id": one.id} | {name: getattr(one, name) for name in _WRITTEN_COLUMNS}
            for one in stored_rows
        ]
        connection.execute(update(products).where(products.c.id == bindparam("row_id")), rows)

    if receipts:
        # A version's first answer stands, unless it was a refusal.
        result = deliveries.c.result
        delivery = update(deliveries).where(
            deliveries.c.tenant == tenant.name,
            deliveries.c.sku_key == bindparam("key"),
            deliveries.c.version == bindparam("number"),
            result.is_(None) | (result == Verdict.REFUSED.value),
        )
        connection.execute(delivery.values(answered_at=now()), receipts)
