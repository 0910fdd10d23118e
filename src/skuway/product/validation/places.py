"""From a change's values, by store view and attribute code, to rows of the value tables."""

from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import NamedTuple, TypeAlias, cast

from msgspec.structs import replace

from skuway.product import limits, values
from skuway.product.change import ADMIN, Value
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.shop_config import shop_zone
from skuway.product.structure import Attribute, Scope, Store, Structure
from skuway.product.validation.text import storable_text

Place: TypeAlias = tuple[int, int]
"""Where a value is: the attribute's id and the store view's."""

Stored: TypeAlias = str | int | Decimal | None
"""A value as its table holds it. None is no row."""

SharedValue: TypeAlias = tuple[int, int, Stored]
"""A global or website value, after the attribute and the store view that it was given for."""

VALUE_BACKENDS = frozenset(("varchar", "text", "int", "decimal", "datetime"))

# The shop works these out by itself, and its exports list them all the same.
_DERIVED = {"sku", "created_at", "updated_at", "has_options", "required_options", "url_path"}
_FREE_TEXT = {"varchar": limits.VARCHAR_CHARACTERS, "text": limits.CELL_CHARACTERS}
_REMEMBERED = 4096


class Placement(NamedTuple):
    """How one attribute is stored for one store view."""

    place: Place
    store: Callable[[Value], Stored]
    plain_length: int
    """ASCII text up to this length is stored as it is."""
    known: dict[str | int, Stored]
    """Options and dates come again and again, and each is checked once."""
    is_shared: bool
    """Other store views have the same value: those of the website, or all."""


class ValuePlacer:
    """Works out each placement once, since a large file has millions of values and few columns."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._attributes = {one.id: one for one in structure.attributes.values()}
        self._stores = {store.id: store for store in structure.stores}
        self._placements: dict[str, dict[str, Placement]] = {}

    def fill(
        self, given: dict[str, dict[str, Value]], warnings: list[Problem]
    ) -> tuple[dict[Place, Stored], list[SharedValue]]:
        stored: dict[Place, Stored] = {}
        shared: list[SharedValue] = []
        for store_code in sorted(given, key=ADMIN.__ne__):
            try:
                self._fill_view(store_code, given[store_code], stored, shared, warnings)
            except Refused as refused:
                if store_code == ADMIN or refused.problem.code == "unknown_store":
                    raise
                cause = Message(
                    "%(cause)s It is given for the store view %(store_code)s.",
                    cause=refused.problem.cause,
                    store_code=store_code,
                )
                raise Refused(replace(refused.problem, cause=cause)) from None

        if shared:
            self._place_shared(stored, shared)
        return stored, shared

    def default_storer(self, code: str) -> Callable[[Value], Stored] | None:
        """Return what checks one attribute's default value, or None if no change can set that."""
        placement = self._new_placement([], ADMIN, code)
        return placement.store if placement else None

    def _fill_view(
        self,
        store_code: str,
        given: dict[str, Value],
        stored: dict[Place, Stored],
        shared: list[SharedValue],
        warnings: list[Problem],
    ) -> None:
        placements = self._placements.setdefault(store_code, {})
        for code, value in given.items():
            placement = placements.get(code) or self._new_placement(warnings, store_code, code)
            if placement is None:
                continue
            place, store, plain_length, known, is_shared = placement
            if type(value) is str:
                if not (0 < len(value) <= plain_length and value.isascii()) or "\0" in value:
                    value = known[value] if value in known else store(value)
            elif value is not None:
                value = known[value] if type(value) is int and value in known else store(value)

            if is_shared:
                shared.append((*place, value))
            else:
                stored[place] = value

    def _place_shared(self, stored: dict[Place, Stored], shared: list[SharedValue]) -> None:
        """Put each value where the shop keeps it. `Scopes` judges those that disagree."""
        structure, defaults = self._structure, {}
        for attribute_id, store_id, value in shared:
            attribute = self._attributes[attribute_id]
            if attribute.scope is Scope.WEBSITE:
                for place in places_of(structure, attribute, self._stores[store_id]):
                    stored.setdefault(place, value)
                stored[attribute_id, store_id] = value
            elif attribute_id not in defaults and (attribute_id, 0) in stored:
                defaults[attribute_id] = stored[attribute_id, 0]

        # In a store view, to clear means to use the default, as a global value already does.
        for attribute_id, _, value in shared:
            if value is not None and self._attributes[attribute_id].scope is Scope.GLOBAL:
                stored.setdefault((attribute_id, 0), value)
        shared += [(attribute_id, 0, value) for attribute_id, value in defaults.items()]

    def _new_placement(
        self, warnings: list[Problem], store_code: str, code: str
    ) -> Placement | None:
        store = find_store(self._structure, store_code)
        attribute = self._structure.attribute(code)
        if code in _DERIVED:
            return None
        if attribute is None or attribute.backend not in VALUE_BACKENDS or code == "tier_price":
            cause = Message("The shop has no such attribute to set, so its value was left out.")
            field = code.replace("\0", "")
            warnings.append(Problem("unknown_attribute", cause, field=field, warning=True))
            return None

        known: dict[str | int, Stored] = {"": None}
        placement = self._placements.setdefault(store_code, {})[code] = Placement(
            (attribute.id, store.id),
            self._storer(attribute, known),
            _FREE_TEXT[attribute.backend] if _is_free_text(attribute) else 0,
            known,
            store.id != 0 and attribute.scope is not Scope.STORE,
        )
        return placement

    def _storer(
        self, attribute: Attribute, known: dict[str | int, Stored]
    ) -> Callable[[Value], Stored]:
        if _is_free_text(attribute):
            table = f"catalog_product_entity_{attribute.backend}"
            longest = _FREE_TEXT[attribute.backend]
            return partial(storable_text, self._structure, table, attribute.code, longest=longest)

        normalise = values.normaliser(attribute)
        if attribute.backend == "decimal":
            return cast(Callable[[Value], Stored], normalise)

        def store(given: Value) -> Stored:
            stored = self._stored(attribute, normalise(given))
            if isinstance(given, str | int) and len(known) < _REMEMBERED:
                known[given] = stored
            return stored

        return store

    def _stored(self, attribute: Attribute, value: Value) -> Stored:
        if isinstance(value, list):
            value = ",".join(map(str, value))

        if value is None or attribute.backend == "int":
            return value
        if attribute.backend == "datetime":
            has_time = attribute.input == "datetime"
            return self._in_utc(attribute.code, str(value)) if has_time else f"{value} 00:00:00"

        table = f"catalog_product_entity_{attribute.backend}"
        return storable_text(
            self._structure, table, attribute.code, value, _FREE_TEXT[attribute.backend]
        )

    def _in_utc(self, field: str, written: str) -> str:
        moment = datetime.fromisoformat(written)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=shop_zone(self._structure.known_timezone, field))
        return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}"


def _is_free_text(attribute: Attribute) -> bool:
    is_choice = attribute.input in ("select", "multiselect", "boolean")
    return attribute.backend in _FREE_TEXT and not is_choice


def find_store(structure: Structure, code: str) -> Store:
    if store := structure.store(code):
        return store
    raise values.refusal(
        "unknown_store",
        "store_view_code",
        Message("%(code)s is not a store view.", code=values.shown(code)),
        values.choices([store.code for store in structure.stores if store.id]),
    )


def places_of(structure: Structure, attribute: Attribute, store: Store) -> tuple[Place, ...]:
    if store.id == 0 or attribute.scope is Scope.GLOBAL:
        return ((attribute.id, 0),)
    if attribute.scope is Scope.STORE:
        return ((attribute.id, store.id),)
    views = (view for view in structure.stores if view.website_id == store.website_id)
    return tuple((attribute.id, view.id) for view in views)


def stored_default(attribute: Attribute, default: str) -> Stored:
    """Return an attribute's default as its table holds it, or None if it makes no sense there."""
    try:
        if attribute.backend == "int":
            return int(default)
        if attribute.backend == "decimal":
            return Decimal(default)
        if attribute.backend == "datetime":
            return f"{datetime.fromisoformat(default):%Y-%m-%d %H:%M:%S}"
    except (ValueError, ArithmeticError):
        return None
    return default
