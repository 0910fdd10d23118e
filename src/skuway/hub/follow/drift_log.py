"""Keeping the list of drift up to date as a batch of products is followed."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from skuway.hub.catalog.rows import json_text
from skuway.hub.catalog.tables import findings
from skuway.hub.follow.findings import DriftKind
from skuway.product.change import Members, ProductChange, sku_key
from skuway.product.comparing import is_same, unmatched
from skuway.product.encoding import from_json
from skuway.product.fields import FieldChange, flatten, reverting
from skuway.product.structure import Structure
from skuway.product.wording import Wording
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among
from skuway.runtime.tables import now

_WHOLE_PRODUCT = ""


class DriftLog:
    def __init__(self, tenant: Tenant, structure: Structure, keys: Collection[str]) -> None:
        self._tenant = tenant
        self._wording = Wording(structure)
        self._rows: dict[str, dict[str, dict[str, Any]]] = {}
        self._touched: set[str] = set()
        self._found_at: dict[tuple[str, str, str], datetime | None] = {}

        query = (
            select(findings).filter_by(tenant=tenant.name).where(among(findings.c.sku_key, keys))
        )
        with tenant.database.read() as connection:
            for row in connection.execute(query):
                self._rows.setdefault(row.sku_key, {})[row.field] = row._asdict()
                self._found_at[row.sku_key, row.field, row.kind] = row.found_at

    def kind_of(self, sku: str) -> str | None:
        """Return the product's own kind of drift, such as being missing, if it has any."""
        row = self._rows.get(sku_key(sku), {}).get(_WHOLE_PRODUCT)
        return row["kind"] if row else None

    def note_field(self, sku: str, change: FieldChange) -> None:
        """List a field with its value before the first edit, until it has that value again."""
        if self.kind_of(sku) == DriftKind.MISSING_IN_HUB:
            return

        field, ours, theirs = change.field, change.before, change.after
        listed = self._rows.get(sku_key(sku), {}).get(field)
        if listed and listed["earlier"]:
            ours = flatten(from_json(listed["earlier"], ProductChange)).get(field)
        if is_same(ours, theirs):
            self.forget(sku, field)
            return

        if isinstance(ours, Members) or isinstance(theirs, Members):
            sides = unmatched(ours or Members(exact=True), theirs or Members())
            words: Any = self._wording.members(*sides)
        else:
            words = self._wording.value(field, ours), self._wording.value(field, theirs)
        earlier = reverting(sku, [FieldChange(field, ours, theirs)])
        self._put(sku, field, DriftKind.DIFFERS, earlier, *words)

    def note_product(self, sku: str, kind: DriftKind, back: ProductChange | None = None) -> None:
        if kind is not DriftKind.STRANDED:
            self.forget(sku)
        self._put(sku, _WHOLE_PRODUCT, kind, back, None, None)

    def forget(self, sku: str, field: str | None = None) -> None:
        key = sku_key(sku)
        rows = self._rows.get(key, {})
        for name in [name for name in rows if field in (None, name)]:
            del rows[name]
            self._touched.add(key)

    def store(self, connection: Connection) -> None:
        if self._touched:
            theirs = delete(findings).filter_by(tenant=self._tenant.name)
            connection.execute(theirs.where(findings.c.sku_key.in_(self._touched)))
        if rows := [row for key in self._touched for row in self._rows[key].values()]:
            connection.execute(insert(findings), rows)

    def _put(
        self,
        sku: str,
        field: str,
        kind: DriftKind,
        back: ProductChange | None,
        ours: object,
        theirs: object,
    ) -> None:
        key = sku_key(sku)
        self._touched.add(key)
        self._rows.setdefault(key, {})[field] = {
            "tenant": self._tenant.name,
            "sku_key": key,
            "field": field,
            "sku": sku,
            "kind": kind.value,
            "ours": json_text(ours),
            "theirs": json_text(theirs),
            "earlier": back and json_text(back),
            "found_at": self._found_at.get((key, field, kind.value), now()),
        }
