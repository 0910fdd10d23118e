"""Every check of a change that needs the shop's structure but not its products."""

from copy import copy
from typing import Any, NamedTuple

from skuway.product.change import Action, Members, ProductChange, Reference
from skuway.product.folding import COLLECTIONS
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.structure import Structure
from skuway.product.types import LINK_TYPES, PRODUCT_TYPES
from skuway.product.validation import option_lists, relations, stock, tier_prices
from skuway.product.validation.images import ImageRules
from skuway.product.validation.placement import PlaceNames
from skuway.product.validation.places import Place, SharedValue, Stored, ValuePlacer
from skuway.product.validation.text import storable_sku
from skuway.product.values import choices, refusal, shown

_COLLECTIONS = [name for name in COLLECTIONS if name not in ("websites", "sources")]


class Checked(NamedTuple):
    change: ProductChange
    """Without its values, and with ids in place of the names of sets, websites and the like."""
    values: dict[Place, Stored]
    warnings: list[Problem]
    shared: list[SharedValue]


class Validator:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._placer = ValuePlacer(structure)
        self._places = PlaceNames(structure)
        self._images = ImageRules(structure)
        websites: list[Reference] = [website.id for website in structure.websites if website.id]
        self._only_website = websites if len(websites) == 1 else []

    def check(self, given: ProductChange) -> Checked:
        """Raise Refused at the first fault. The reader's own problems are the caller's to judge."""
        sku = storable_sku(self._structure, given.sku)
        warnings = given.problems.copy()
        if given.action is Action.DELETE:
            change = ProductChange(sku, given.action, origin=given.origin)
            change.must_exist = given.must_exist
            return Checked(change, {}, warnings, [])

        change = copy(given)
        change.sku, change.values = sku, {}
        if change.websites is None and not change.websites_if_new:
            change.websites_if_new = self._only_website

        self._check_type_and_set(change)
        values, shared = self._placer.fill(given.values, warnings)
        if change.action is Action.REPLACE:
            _make_exact(change)
        self._check_parts(change, values, warnings)
        return Checked(change, values, warnings, shared)

    def _check_type_and_set(self, change: ProductChange) -> None:
        if change.type_id is not None:
            written, change.type_id = change.type_id, change.type_id.strip().lower()
            if change.type_id not in PRODUCT_TYPES:
                cause = Message("%(written)s is not a product type.", written=shown(written))
                remedy = Message("Use %(product_types)s.", product_types=", ".join(PRODUCT_TYPES))
                raise refusal("unknown_type", "product_type", cause, remedy)

        if change.attribute_set is not None:
            found = self._structure.attribute_set(change.attribute_set)
            if found is None:
                raise refusal(
                    "unknown_attribute_set",
                    "attribute_set",
                    Message(
                        "%(attribute_set)s is not an attribute set.",
                        attribute_set=shown(change.attribute_set),
                    ),
                    choices([one.name for one in self._structure.attribute_sets]),
                )
            change.attribute_set = found.id

    def _check_parts(
        self, change: ProductChange, values: dict[Place, Stored], warnings: list[Problem]
    ) -> None:
        structure = self._structure
        self._places.check(change)
        stock.check(structure, change)
        self._images.check(change, values)

        if change.links:
            relations.check_links(structure, change, warnings)
        if change.tier_prices is not None:
            tier_prices.check(structure, change)
        if change.axes is not None or change.variants is not None:
            relations.check_variants(structure, change)
        option_lists.check(structure, change)


def _make_exact(change: ProductChange) -> None:
    """In a replacement, whatever is not named goes."""

    def exact(members: Members[Any] | None) -> Members[Any]:
        return Members(members.put if members else [], exact=True)

    for name in _COLLECTIONS:
        setattr(change, name, exact(getattr(change, name)))
    change.websites = exact(change.websites or Members(change.websites_if_new))
    change.links = {kind: exact(change.links.get(kind)) for kind in (*LINK_TYPES, *change.links)}
    if change.sources is not None:
        change.sources = exact(change.sources)
