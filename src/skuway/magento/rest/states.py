"""A product in the mirror, before or after the loader has changed it."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from skuway.magento.database.connection import Connection
from skuway.magento.reader import extras, read_batch, relations
from skuway.magento.reader.scopes import Scopes
from skuway.magento.rest.api import Json
from skuway.magento.rest.fetching import listed_prices
from skuway.magento.rest.mirror import Mirror
from skuway.product.change import ADMIN, ProductChange
from skuway.product.structure import Store, Structure
from skuway.product.validation.places import VALUE_BACKENDS, Stored

_PARTS: dict[str, Callable[[Scopes, list[int]], dict[int, Any]]] = {
    "custom_options": extras.custom_options,
    "bundle": relations.bundle_options,
    "download_links": extras.download_links,
    "download_samples": extras.download_samples,
}


@dataclass
class State:
    product: ProductChange
    """As the reader gives it."""
    values: dict[tuple[str, int], Stored] = field(default_factory=dict)
    """By attribute code and store view, with image roles."""
    parts: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    """Its options and downloads, with their ids."""
    taxes: dict[str, list[Json]] = field(default_factory=dict)
    stock: Json = field(default_factory=dict)

    def default(self, code: str) -> Stored:
        return self.values.get((code, 0))

    def shown(self, code: str, store: Store) -> Stored:
        return self.values.get((code, store.id), self.default(code))


def read_states(mirror: Mirror, ids: Collection[int]) -> dict[int, State]:
    return mirror.shop.transact(partial(_read, mirror.structure, list(ids)), read_only=True)


def _read(structure: Structure, ids: list[int], connection: Connection) -> dict[int, State]:
    states = {one.id: State(one.change) for one in read_batch(connection, structure, ids)}
    codes = {one.id: one.code for one in structure.attributes.values()}

    for backend in VALUE_BACKENDS:
        for id_, attribute_id, store_id, value in connection.rows(
            "SELECT entity_id, attribute_id, store_id, value"
            f" FROM {{catalog_product_entity_{backend}}} WHERE entity_id IN ?",
            ids,
        ):
            if value not in (None, "", "no_selection"):
                states[id_].values[codes[attribute_id], store_id] = value

    for name, read in _PARTS.items():
        for id_, members in read(Scopes(connection, structure), ids).items():
            states[id_].parts[name] = members

    for id_, attribute_id, *cells in connection.rows(
        "SELECT entity_id, attribute_id, website_id, country, state, value FROM {weee_tax}"
        " WHERE entity_id IN ? ORDER BY 3, 4, 5",
        ids,
    ):
        rate = dict(zip(("website_id", "country", "state", "value"), cells, strict=True))
        states[id_].taxes.setdefault(codes[attribute_id], []).append(rate)

    for id_, is_automatic in connection.rows(
        "SELECT product_id, stock_status_changed_auto FROM {cataloginventory_stock_item}"
        " WHERE product_id IN ?",
        ids,
    ):
        states[id_].stock = states[id_].product.stock | {"stock_status_changed_auto": is_automatic}

    for state in states.values():
        _drop_repeated_defaults(structure, state)
    return states


def _drop_repeated_defaults(structure: Structure, state: State) -> None:
    """The API cannot show a view's value that equals the default, so none is written."""
    exact = listed_prices(structure, state.product.type_id)
    for store in structure.stores:
        if store.code == ADMIN:
            continue
        own = state.product.values.get(store.code, {})
        for code in [code for code, store_id in state.values if store_id == store.id]:
            if code not in exact and state.values[code, store.id] == state.default(code):
                del state.values[code, store.id]
                own.pop(code, None)
