"""What it takes to share a shop: pending changes, people's edits, sources' deliveries, drift."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, Integer, String, Text

revision = "0011_sharing"
down_revision = "0010_stale_caches"

ROW_ID = BigInteger().with_variant(Integer(), "sqlite")
BY_PERSON = ("edit", "bulk_action", "restore", "drift")
PAGE = 500

# Decimals keep their digits.
decode = msgspec.json.Decoder(float_hook=lambda text: msgspec.Raw(text)).decode


def encode(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def upgrade() -> None:
    op.create_table(
        "undone_creation",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("shop", sa.String, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
    )
    create_hub_tables()
    create_shop_tables()
    for column in (
        Column("pending", Text),
        Column("notes", Text),
        Column("published_version", Integer, nullable=False, server_default="0"),
        Column("seen_at", DateTime),
        Column("not_for_sale", String, nullable=False, server_default=""),
        Column("is_indexed", Boolean, nullable=False, server_default=sa.true()),
        Column("is_in_stock", Boolean, nullable=False, server_default=sa.false()),
    ):
        op.add_column("catalog_product", column)
    op.create_index("catalog_product_by_magento_id", "catalog_product", ["tenant", "magento_id"])
    op.add_column("catalog_waiting", Column("done", Text))
    op.add_column("export_early_link", Column("change", Text))
    op.add_column("drift_finding", Column("earlier", Text))
    op.add_column("receiver_version", Column("outcome", Text))

    op.execute("UPDATE catalog_product SET published_version = version")
    move_products()
    move_waiting()
    move_early_links()
    # A source has sent the products whose versions name it.
    op.execute(
        """
        INSERT INTO catalog_source_product (tenant, sku_key, source, arrived_at, said, earlier)
        SELECT tenant, sku_key, who, MAX(at), '{"sku":""}', '{}' FROM catalog_version
        WHERE kind = 'file' AND (who = 'logidav' OR who IN (SELECT name FROM supplier))
        GROUP BY tenant, sku_key, who
        """
    )

    op.drop_column("catalog_product", "once")
    op.drop_column("catalog_waiting", "newer")
    op.drop_column("drift_finding", "job_id")
    op.drop_table("intake_file")


def keys(*names: str) -> list[Column[str]]:
    return [Column(name, String, primary_key=True) for name in ("tenant", *names)]


def required(name: str, kind: Any = String) -> Column[Any]:
    return Column(name, kind, nullable=False)


def create_hub_tables() -> None:
    op.create_table("catalog_reference", *keys("sku_key", "target_key"))
    op.create_index("catalog_reference_by_target", "catalog_reference", ["tenant", "target_key"])
    op.create_table(
        "catalog_source_product",
        *keys("sku_key", "source"),
        required("arrived_at", DateTime),
        required("said", Text),
        required("earlier", Text),
    )
    op.create_table(
        "catalog_proposal",
        Column("id", ROW_ID, primary_key=True),
        *map(required, ("tenant", "sku_key", "field")),
        required("is_held", Boolean),
        required("source"),
        Column("job_id", BigInteger),
        required("proposal", Text),
        sqlite_autoincrement=True,
    )
    by_sku = ["tenant", "sku_key", "field"]
    op.create_index("catalog_proposal_by_sku", "catalog_proposal", by_sku, unique=True)
    op.create_index("catalog_proposal_in_order", "catalog_proposal", ["tenant", "is_held", "id"])


def create_shop_tables() -> None:
    op.create_table("shop_look", *keys("side"), required("look", Text))
    op.create_table(
        "own_write",
        Column("id", ROW_ID, primary_key=True),
        *map(required, ("tenant", "sku_key")),
        required("written", Text),
        sqlite_autoincrement=True,
    )
    op.create_index("own_write_by_sku", "own_write", ["tenant", "sku_key"])
    op.create_table(
        "count_try",
        *keys("load", "sku_key", "change"),
        required("run"),
        required("first_try", Text),
        required("at", DateTime),
    )
    op.create_table(
        "restore_point",
        *keys(),
        required("backup_at", DateTime),
        required("restored_at", DateTime),
        required("first_version", Integer),
        required("is_shop_surveyed", Boolean),
        required("is_hub_caught_up", Boolean),
    )
    op.create_table("restore_changed_product", *keys("sku_key"))
    op.create_table("backup_moment", Column("at", DateTime, primary_key=True))
    op.create_table("file_arrival", *keys("folder", "name"), required("at", DateTime))
    op.create_table("receiver_try", *keys("sku_key"), required("earlier_try", Text))
    op.create_table(
        "reported_product",
        *keys("sku_key"),
        required("magento_id", BigInteger),
        required("digest"),
        required("is_indexed", Boolean),
    )
    op.create_index("reported_product_by_id", "reported_product", ["tenant", "magento_id"])


def move_products() -> None:
    """Unconfirmed versions become pending changes, and what people edited is marked as theirs."""
    connection = op.get_bind()
    page = sa.text(
        f"""
        SELECT * FROM catalog_product p WHERE id > :after AND (state <> 'live' OR EXISTS (
            SELECT 1 FROM catalog_version v
            WHERE v.tenant = p.tenant AND v.sku_key = p.sku_key AND v.kind IN {BY_PERSON}
        )) ORDER BY id LIMIT {PAGE}
        """
    )
    history = (
        sa.text(
            "SELECT v.*, p.id FROM catalog_version v JOIN catalog_product p"
            " ON v.tenant = p.tenant AND v.sku_key = p.sku_key"
            " WHERE p.id IN :ids ORDER BY p.id, v.version"
        )
        .bindparams(sa.bindparam("ids", expanding=True))
        .columns(at=DateTime)
    )
    store = sa.text("UPDATE catalog_product SET pending = :pending, notes = :notes WHERE id = :id")

    after = 0
    while products := connection.execute(page, {"after": after}).all():
        found = connection.execute(history, {"ids": [product.id for product in products]})
        versions = {id_: list(rows) for id_, rows in groupby(found, lambda row: row.id)}
        rows = [
            {
                "id": product.id,
                "pending": pending_of(product, versions.get(product.id, [])),
                "notes": notes_of(versions.get(product.id, [])),
            }
            for product in products
        ]
        connection.execute(store, rows)
        after = products[-1].id


def pending_of(product: Any, versions: list[Any]) -> str | None:
    unconfirmed = [one for one in versions if one.version > (product.live_version or 0)]
    if product.state == "live" or not unconfirmed:
        return None

    document, once = decode(product.document), json.loads(product.once)
    changes = []
    for version in unconfirmed:
        change = decode(version.after)
        if version.result == "deleted":
            change = {"sku": product.sku, "action": "delete"}
        elif version.result == "unchanged" and not product.deleted:
            change = {
                name: part for name, part in document.items() if name not in ("stock", "sources")
            }
        for effect in (effect for effect, number in once.items() if number == version.version):
            column = effect.removeprefix("stock.")
            if column in document.get("stock", {}) and not product.deleted:
                change.setdefault("stock", {})[column] = document["stock"][column]
            elif effect.startswith("source") and "sources" in document and not product.deleted:
                change["sources"] = document["sources"]
        can_create = version.result in ("created", "unchanged")
        changes.append(
            {"version": version.version, "arrived_at": moment(version), "change": change}
            | {"can_create": can_create}
        )
    return encode({"in_shop": document if product.magento_id else None, "changes": changes})


def notes_of(versions: list[Any]) -> str | None:
    edited: dict[str, str] = {}
    for version in versions:
        if version.result in ("created", "deleted"):
            edited.clear()
            continue
        for field in fields_of(decode(version.after)):
            if version.kind in BY_PERSON:
                edited[field] = moment(version)
            elif version.kind == "file":
                edited.pop(field, None)
    return encode({"edited": edited}) if edited else None


def move_waiting() -> None:
    """What was saved after a waiting change has overtaken it."""
    connection = op.get_bind()
    overtaken = sa.text("SELECT id, newer FROM catalog_waiting WHERE newer IS NOT NULL")
    for id_, text in connection.execute(overtaken).all():
        newer = decode(text)
        if "action" in newer:
            for statement in (
                "DELETE FROM mapping_block WHERE waiting_id = :id",
                "DELETE FROM catalog_waiting WHERE id = :id",
            ):
                connection.execute(sa.text(statement), {"id": id_})
        else:
            done = {"id": id_, "done": encode(list(fields_of(newer)))}
            connection.execute(
                sa.text("UPDATE catalog_waiting SET done = :done WHERE id = :id"), done
            )


def move_early_links() -> None:
    connection = op.get_bind()
    linking = sa.text(
        "SELECT DISTINCT p.tenant, p.sku_key, p.document FROM catalog_product p"
        " JOIN export_early_link l ON l.tenant = p.tenant AND l.sku_key = p.sku_key"
    )
    store = sa.text(
        "UPDATE export_early_link SET change = :change WHERE tenant = :tenant AND sku_key = :key"
    )
    for tenant, key, text in connection.execute(linking).all():
        parts = ("sku", "links", "axes", "variants", "bundle")
        change = {name: part for name, part in decode(text).items() if name in parts}
        connection.execute(store, {"tenant": tenant, "key": key, "change": encode(change)})


def fields_of(change: dict[str, Any]) -> Iterator[str]:
    for name, part in change.items():
        if name == "values":
            for store, values in part.items():
                yield from (code if store == "admin" else f"{code}@{store}" for code in values)
        elif name in ("stock", "links"):
            yield from (f"{name}.{one}" for one in part)
        elif name != "sku":
            yield f"product.{name}"


def moment(version: Any) -> str:
    return f"{version.at.isoformat()}Z"
