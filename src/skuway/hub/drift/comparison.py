"""Which fields of a product differ between the hub and the shop."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import select

from skuway.hub.catalog.canonical import Canonical
from skuway.hub.catalog.fields import Fields, flatten, split_field
from skuway.hub.catalog.records import Kind
from skuway.hub.catalog.tables import versions
from skuway.hub.drift.findings import Drift, DriftKind, FieldDrift
from skuway.hub.drift.gallery import as_in_shop
from skuway.hub.drift.members import unmatched
from skuway.hub.drift.pairs import Pair, Sides
from skuway.hub.drift.wording import Wording
from skuway.magento.reader.values import derived_codes
from skuway.magento.slug import slug
from skuway.product.change import Members, ProductChange
from skuway.product.outcome import Result
from skuway.product.structure import Attribute

# The shop changes these with every sale.
_SOLD = {"stock.qty", "stock.is_in_stock", "product.sources"}


class Mismatch(NamedTuple):
    field: str
    ours: Any
    """None also where the hub does not hold the field."""
    theirs: Any


class Comparison:
    """The hub answers for the fields that it holds, and for all of a product that it pulled."""

    def __init__(self, sides: Sides) -> None:
        self._tenant = sides.tenant
        self._structure = sides.structure
        self._canonical = Canonical(sides.structure)
        self._wording = Wording(sides.structure)
        self._ignored = _SOLD | derived_codes(sides.structure)

    def drift(self, pairs: list[Pair]) -> list[Drift]:
        mismatches = self.mismatches(pairs)
        found = []
        for pair in pairs:
            ours = None if pair.ours is None or pair.ours.deleted else pair.ours.document
            if pair.theirs and not ours:
                found.append(Drift(pair.theirs.change.sku, DriftKind.MISSING_IN_HUB))
            elif ours and not pair.theirs:
                found.append(Drift(ours.sku, DriftKind.MISSING_IN_SHOP))
            elif ours and pair.key in mismatches:
                fields = [self._in_words(one) for one in mismatches[pair.key]]
                found.append(Drift(ours.sku, DriftKind.DIFFERS, fields))
        return found

    def mismatches(self, pairs: list[Pair]) -> dict[str, list[Mismatch]]:
        """By `sku_key`, for the products that both sides have and that differ."""
        unequal = {
            key: (ours.document, theirs.change)
            for key, ours, theirs in pairs
            if ours and theirs and not ours.deleted and ours.document != theirs.change
        }
        pulled = self._pulled(unequal)
        found = {key: self._compare(*both, key in pulled) for key, both in unequal.items()}
        return {key: mismatches for key, mismatches in found.items() if mismatches}

    def _compare(self, ours: ProductChange, theirs: ProductChange, whole: bool) -> list[Mismatch]:
        held = flatten(ours)
        if not self._differing(held, theirs, whole):
            return []
        # The hub cannot hold a value that it could not send back, such as a deleted option.
        return self._differing(held, self._canonical(theirs), whole)

    def _differing(self, held: Fields, theirs: ProductChange, whole: bool) -> list[Mismatch]:
        in_shop = flatten(theirs)
        candidates = [
            Mismatch(field, held.get(field), in_shop.get(field))
            for field in (held | in_shop if whole else held)
            if held.get(field) != in_shop.get(field) and field not in self._ignored
        ]
        return [one for one in candidates if not self._is_same(one, theirs)]

    def _is_same(self, mismatch: Mismatch, product: ProductChange) -> bool:
        field, ours, theirs = mismatch
        if isinstance(ours, Members) or isinstance(theirs, Members):
            return not any(self._unmatched(mismatch))
        if "." in field:
            return False

        code, store = split_field(field)
        attribute = self._structure.attributes.get(code)
        if attribute is None or code in self._ignored or not self._structure.store(store):
            return True
        if ours is None or theirs is None:
            return theirs is None and not self._can_hold(product, attribute)
        if attribute.input == "datetime":
            return self._moment(ours) == self._moment(theirs)
        return code == "url_key" and slug(ours) == theirs

    def _unmatched(self, mismatch: Mismatch) -> tuple[list[Any], list[Any]]:
        ours, theirs = mismatch.ours or Members(exact=True), mismatch.theirs or Members()
        if mismatch.field == "product.images":
            ours = as_in_shop(ours, theirs, self._tenant.shop_media)
        return unmatched(ours, theirs)

    def _can_hold(self, product: ProductChange, attribute: Attribute) -> bool:
        """The loader has left out, with a warning, a value that the product has no place for."""
        attribute_set = self._structure.attribute_set(product.attribute_set or 0)
        return (
            attribute.backend != "static"
            and (attribute_set is None or attribute.code in attribute_set.codes)
            and (not attribute.applies_to or product.type_id in attribute.applies_to)
        )

    def _moment(self, written: str) -> datetime:
        moment = datetime.fromisoformat(written)
        return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(self._structure.timezone))

    def _in_words(self, mismatch: Mismatch) -> FieldDrift:
        field, ours, theirs = mismatch
        if isinstance(ours, Members) or isinstance(theirs, Members):
            return FieldDrift(field, *self._wording.members(*self._unmatched(mismatch)))
        return FieldDrift(
            field, self._wording.value(field, ours), self._wording.value(field, theirs)
        )

    def _pulled(self, keys: Collection[str]) -> set[str]:
        """Name the products that were read whole from the shop since they were last made."""
        query = (
            select(versions.c.sku_key, versions.c.kind)
            .where(versions.c.tenant == self._tenant.name, versions.c.sku_key.in_(list(keys)))
            .where(
                (versions.c.kind == Kind.PULL.value) | (versions.c.result == Result.CREATED.value)
            )
            .order_by(versions.c.sku_key, versions.c.version)
        )
        with self._tenant.database.read() as connection:
            last = dict(connection.execute(query).all())
        return {key for key, kind in last.items() if kind in (Kind.PULL, Kind.DRIFT)}
