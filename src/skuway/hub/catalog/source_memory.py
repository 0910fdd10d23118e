"""What each source last said of a product, and when that arrived."""

from collections.abc import Collection
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection, select, update

from skuway.hub.catalog.rows import batches, json_text
from skuway.hub.catalog.tables import source_products
from skuway.product.change import Action, Members, ProductChange
from skuway.product.encoding import from_json
from skuway.product.fields import Fields, flatten, unflatten
from skuway.product.folding import fold_members
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among, upsert

_STORED = select(
    *source_products.c["sku_key", "source", "arrived_at", "said", "earlier", "missing_since"]
)


class Memory:
    """One source's deliveries of one product."""

    def __init__(self, arrived_at: datetime, said: str = '{"sku":""}', earlier: str = "{}") -> None:
        self.arrived_at = arrived_at
        self.missing_since: datetime | None = None
        self.earlier = {} if earlier == "{}" else from_json(earlier, dict[str, datetime])
        self._said = said

    @cached_property
    def fields(self) -> Fields:
        return flatten(self._change)

    @cached_property
    def is_deletion(self) -> bool:
        return self._change.action is Action.DELETE

    @property
    def latest_fields(self) -> Fields:
        if not self.earlier:
            return self.fields.copy()
        return {name: value for name, value in self.fields.items() if name not in self.earlier}

    def named_after(self, moment: datetime) -> list[str]:
        if self.arrived_at <= moment:
            return []
        return [name for name in self.fields if self.earlier.get(name, self.arrived_at) > moment]

    @cached_property
    def _change(self) -> ProductChange:
        return from_json(self._said, ProductChange)


class Memories:
    """Those of a batch's products, of every source."""

    def __init__(self, tenant: Tenant, keys: Collection[str]) -> None:
        self._tenant = tenant
        self._by_product: dict[str, dict[str, Memory]] = {}
        self._rewritten: set[tuple[str, str]] = set()
        self._repeated: dict[tuple[str, datetime], list[str]] = {}

        query = _STORED.filter_by(tenant=tenant.name).where(among(source_products.c.sku_key, keys))
        with tenant.database.read() as connection:
            rows = connection.execute(query).all()
        for key, source, arrived_at, said, earlier, missing_since in rows:
            memory = Memory(arrived_at, said, earlier)
            memory.missing_since = missing_since
            self._by_product.setdefault(key, {})[source] = memory

    def of(self, key: str) -> dict[str, Memory]:
        return self._by_product.get(key, {})

    def named_after(self, key: str, moment: datetime) -> set[str]:
        """Name the fields that any source has delivered since, changed or not."""
        return {name for memory in self.of(key).values() for name in memory.named_after(moment)}

    def remember(self, key: str, source: str, at: datetime, named: Fields) -> None:
        memory = self._by_product.setdefault(key, {}).setdefault(source, Memory(at))
        if at >= memory.arrived_at and named and named == memory.latest_fields:
            self.renew(key, source, at)
            return

        arrivals = dict.fromkeys(memory.fields, memory.arrived_at) | memory.earlier
        for name, value in named.items():
            is_addition = isinstance(value, Members) and not value.exact and name in memory.fields
            memory.fields[name] = fold_members(memory.fields[name], value) if is_addition else value
            arrivals[name] = at
        memory.arrived_at, memory.is_deletion = max(at, memory.arrived_at), False
        memory.earlier = {name: one for name, one in arrivals.items() if one < memory.arrived_at}
        self._rewritten.add((key, source))

    def renew(self, key: str, source: str, at: datetime) -> None:
        """Note that the source has said again just what it said last."""
        self._by_product[key][source].arrived_at = at
        self._repeated.setdefault((source, at), []).append(key)

    def start_again(self, key: str, source: str, at: datetime, *, is_deletion: bool) -> None:
        memory = self._by_product.setdefault(key, {})[source] = Memory(at)
        memory.is_deletion = is_deletion
        self._rewritten.add((key, source))

    def set_missing(self, key: str, source: str, since: datetime | None) -> None:
        if (memory := self._by_product[key][source]).missing_since != since:
            memory.missing_since = since
            self._rewritten.add((key, source))

    def store(self, connection: Connection) -> None:
        tenant = self._tenant.name
        for (source, at), keys in self._repeated.items():
            renewal = update(source_products).filter_by(tenant=tenant, source=source)
            for some in batches(keys):
                connection.execute(
                    renewal.where(among(source_products.c.sku_key, some)).values(arrived_at=at)
                )

        rows = []
        for key, source in sorted(self._rewritten):
            memory = self._by_product[key][source]
            said = unflatten("", memory.fields)
            said.action = Action.DELETE if memory.is_deletion else Action.UPSERT
            rows.append(
                {
                    "tenant": tenant,
                    "sku_key": key,
                    "source": source,
                    "arrived_at": memory.arrived_at,
                    "missing_since": memory.missing_since,
                }
                | {"said": json_text(said), "earlier": json_text(memory.earlier)}
            )
        upsert(connection, source_products, rows)
