"""Which product each row of a delivery is for, and which of its supplier's products none is for."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from skuway.hub.catalog.match_index import build_index, find_by_keys, match_key
from skuway.hub.catalog.rows import BATCH, get_products
from skuway.hub.catalog.writing import Catalog
from skuway.hub.intake.contents import Contents
from skuway.hub.intake.suppliers.product_range import Delivered, mark_missing, range_of
from skuway.hub.intake.suppliers.rules import Missing, Write
from skuway.hub.intake.suppliers.store import Supplier
from skuway.product.batches import change_bytes, sized_batches
from skuway.product.change import ADMIN, Members, ProductChange, sku_key
from skuway.product.fields import flatten
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem
from skuway.product.structure import name_key
from skuway.product.values import shown

MISSING = "missing"
"""A count, and the code of the problem that marks the change for a missing product."""

NO_MATCH, SKU_TAKEN = "no_match", "sku_taken"
UNMATCHED = (NO_MATCH, SKU_TAKEN)
NO_PRODUCT = (*UNMATCHED, "ambiguous_match", "repeated_match", "unreadable_match")
"""The codes of the problems that mark a row whose SKU is not that of its product."""

_MISSING_LISTED = 1000
_LACKED = Message("The supplier delivered this product before, and this file does not have it.")


class Matching:
    """For one file. A source that is no supplier has its changes passed on as they are."""

    def __init__(
        self,
        catalog: Catalog,
        supplier: Supplier | None,
        contents: Contents,
        name: str,
        arrived_at: datetime,
    ) -> None:
        self.supplier = supplier
        self._catalog, self._tenant = catalog, catalog.tenant
        self._contents, self._name, self._arrived_at = contents, name, arrived_at
        self._code = (supplier and supplier.layout.match_by) or ""
        self._seen: set[str] = set()
        self._shop_skus: dict[str, str | None] = {}
        """By the supplier's own `sku_key`, where it is not the shop's. None is no product."""
        self._knows_all_skus = False
        if self._code:
            build_index(self._tenant, self._code)

    @property
    def most_changes(self) -> int:
        return self._contents.count + (len(self._range) if self._acts_on_missing else 0)

    def changes(self) -> Iterator[ProductChange]:
        """Yield one for each of the file's, in order, under the SKU of its product."""
        if self.supplier is None:
            yield from self._contents.changes()
            return

        rules = self.supplier.rules
        for change in self._matched() if self._code else self._contents.changes():
            if not any(problem.code in NO_PRODUCT for problem in change.problems):
                self._seen.add(sku_key(change.sku))
            if self._code:
                self._translate_references(change)
            if Write.NEW_ONLY in rules.write.values():
                fields = (one for one in flatten(change) if rules.write_of(one) is Write.NEW_ONLY)
                change.new_only = [*change.new_only, *fields]
            yield change

    def with_absences(self) -> Iterator[ProductChange]:
        yield from self.changes()
        yield from self.absences()

    # What follows holds once `changes` has been read to its end.

    def missing(self) -> dict[str, Delivered]:
        """By `sku_key`, in order. A product that a later delivery has had is not missing."""
        if self._contents.is_correction:
            return {}
        unseen = ((key, self._range[key]) for key in sorted(self._range.keys() - self._seen))
        return {key: one for key, one in unseen if one.arrived_at < self._arrived_at}

    def absences(self) -> Iterator[ProductChange]:
        """Yield a change for each missing product, unless those are kept."""
        for one in self.missing().values() if self._acts_on_missing else ():
            # The delivery decides what is written. The flag is for the guards' quick test.
            yield ProductChange(
                one.sku,
                stock={"is_in_stock": 0},
                origin=Origin(self._name),
                problems=[self._lacked(one.sku)],
            )

    def warnings(self) -> list[Problem]:
        """List the first of the missing products that are kept, the newly missing before others."""
        kept = [] if self._acts_on_missing else list(self.missing().values())
        kept.sort(key=lambda one: one.missing_since is not None)
        return [self._lacked(one.sku) for one in kept[:_MISSING_LISTED]]

    def mark(self) -> None:
        """Record which products are missing, and that those whose rows were refused are not."""
        if self.supplier:
            name, at = self.supplier.name, self._arrived_at
            gone = [key for key, one in self.missing().items() if one.missing_since is None]
            mark_missing(self._tenant, name, gone, at)
            back = [
                key
                for key, one in self._range.items()
                if one.missing_since and one.missing_since < at and key in self._seen
            ]
            # A product that was taken off sale comes back with its first good row.
            mark_missing(self._tenant, name, () if self._acts_on_missing else back, None)

    @cached_property
    def _range(self) -> dict[str, Delivered]:
        return range_of(self._tenant, self.supplier.name) if self.supplier else {}

    @property
    def _acts_on_missing(self) -> bool:
        return self.supplier is not None and self.supplier.rules.missing is not Missing.KEEP

    def _lacked(self, sku: str) -> Problem:
        return Problem(MISSING, _LACKED, sku=sku, origin=Origin(self._name), warning=True)

    def _matched(self) -> Iterator[ProductChange]:
        code, claimed = self._code, dict[str, str]()
        for some in sized_batches(self._contents.changes(), BATCH, change_bytes):
            keys = [match_key(code, _value(change, code)) for change in some]
            found = find_by_keys(self._tenant, code, set(keys) - {""})
            others = [one.sku for one, key in zip(some, keys, strict=True) if key not in found]
            known = get_products(self._tenant, others if self._has_skus else ())

            for change, key in zip(some, keys, strict=True):
                own_key, skus = sku_key(change.sku), found.get(key, [])
                namesake = known[own_key].present if own_key in known else None
                is_repeat = bool(key) and claimed.setdefault(key, own_key) != own_key
                self._seen.update(map(sku_key, skus))

                if problem := self._problem(change, skus, namesake, is_repeat=is_repeat):
                    place = {"sku": change.sku or None, "origin": change.origin}
                    change.problems = [replace(problem, **place), *change.problems]
                    self._shop_skus[own_key] = None
                elif skus:
                    if self._has_skus and sku_key(skus[0]) != own_key:
                        self._shop_skus[own_key] = skus[0]
                    # The shop keeps its own spelling of the value, such as its leading zeros.
                    change.sku, change.new_only = skus[0], [*change.new_only, code]
                    change.problems = [replace(one, sku=skus[0]) for one in change.problems]
                yield change
        self._knows_all_skus = True

    def _problem(
        self,
        change: ProductChange,
        skus: list[str],
        namesake: ProductChange | None,
        *,
        is_repeat: bool,
    ) -> Problem | None:
        code, value = self._code, _value(change, self._code)
        words = {"attribute": self._label, "value": shown(str(value))}
        if skus[1:]:
            cause = Message(
                "Several products have the %(attribute)s %(value)s: %(skus)s.",
                skus=", ".join(skus[:5]),
                **words,
            )
            remedy = Message("Correct it in all but one of them.")
            return Problem("ambiguous_match", cause, remedy, code)
        if is_repeat:
            cause = Message("An earlier row has the %(attribute)s %(value)s too.", **words)
            return Problem("repeated_match", cause, Message("Keep one."), code)
        if skus or (namesake and self._is_own(namesake, change)):
            return None

        if value is None and not all(one.warning for one in change.problems):
            cause = Message("The row has a fault, and no %(attribute)s.", attribute=self._label)
            return Problem("unreadable_match", cause, field=code)
        if namesake:
            remedy = Message(
                "If it is the same, give it this row's %(attribute)s. If not, give the supplier a"
                " SKU prefix.",
                attribute=self._label,
            )
            return sku_taken(namesake, remedy)
        if self._has_skus and change.sku:
            return None

        cause = Message("No product has the %(attribute)s %(value)s.", **words)
        if value is None:
            cause = Message("The row has no %(attribute)s.", attribute=self._label)
        remedy = Message("Map a SKU to create it, or let the supplier update only.")
        return Problem(NO_MATCH, cause, remedy, code)

    def _is_own(self, namesake: ProductChange, change: ProductChange) -> bool:
        """The supplier's product without such a value, as a parent is, or with a new value."""
        names = [name_key(str(_value(one, "name") or "")) for one in (namesake, change)]
        is_same = not _value(namesake, self._code) or names[0] == names[1]
        return is_same and sku_key(namesake.sku) in self._range

    def _translate_references(self, change: ProductChange) -> None:
        """Variants and links come under the supplier's SKUs. A link may be to a later row."""
        if change.links and not self._knows_all_skus:
            deque(self._matched(), maxlen=0)

        def translated(members: Members[Any], name: str) -> Members[Any]:
            given = ((one, str(getattr(one, name))) for one in members.put)
            found = ((one, self._shop_skus.get(sku_key(sku), sku)) for one, sku in given)
            return replace(members, put=[replace(one, **{name: sku}) for one, sku in found if sku])

        change.links = {kind: translated(links, "sku") for kind, links in change.links.items()}
        change.variants = change.variants and translated(change.variants, "product")

    @cached_property
    def _has_skus(self) -> bool:
        return self.supplier is not None and self.supplier.layout.gives_skus

    @cached_property
    def _label(self) -> str:
        attribute = self._catalog.structure.attributes.get(self._code)
        return (attribute and attribute.label) or self._code


def sku_taken(product: ProductChange, remedy: str) -> Problem:
    cause = Message(
        "This SKU belongs to %(name)s, which is not known to be the same product.",
        name=shown(str(_value(product, "name") or product.sku)),
    )
    return Problem(SKU_TAKEN, cause, remedy, "sku")


def _value(change: ProductChange, code: str) -> object:
    return change.values.get(ADMIN, {}).get(code)
