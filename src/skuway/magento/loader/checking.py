"""Making a draft of a change: every check that needs the shop's structure but not its products."""

from copy import copy
from typing import Any

from skuway.magento.loader import (
    bundles,
    custom_options,
    downloads,
    gallery,
    links,
    stock,
    tier_prices,
    variants,
)
from skuway.magento.loader.batch import refused
from skuway.magento.loader.context import Context
from skuway.magento.loader.draft import Draft
from skuway.magento.loader.image_roles import Roles
from skuway.magento.loader.placement import PlaceNames
from skuway.magento.loader.references import mentioned_keys
from skuway.magento.loader.skus import shop_key
from skuway.magento.loader.slots import Slots
from skuway.magento.loader.url_keys import AddressPlaces
from skuway.product.change import Action, Members, ProductChange
from skuway.product.folding import COLLECTIONS
from skuway.product.outcome import Outcome
from skuway.product.problem import Refused
from skuway.product.structure import Structure
from skuway.product.values import checked_sku, choices, refusal, shown

TYPES = ("simple", "virtual", "configurable", "bundle", "grouped", "downloadable")

_COLLECTIONS = [name for name in COLLECTIONS if name not in ("websites", "sources")]


class Checker:
    def __init__(self, context: Context, structure: Structure) -> None:
        self._context = context
        self._structure = structure
        self._slots = Slots(context, structure)
        self._addresses = AddressPlaces(structure)
        self._places = PlaceNames(structure)
        self._roles = Roles(structure)

    def check(self, change: ProductChange) -> Draft | Outcome:
        """Return the draft, or the outcome that refuses the change."""
        if change.problems and not all(problem.warning for problem in change.problems):
            return refused(change, change.problems, None)
        try:
            return self._draft(change)
        except Refused as error:
            return refused(change, [error.problem, *change.problems], None)

    def _draft(self, given: ProductChange) -> Draft:
        sku = self._context.text("catalog_product_entity", "sku", checked_sku(given.sku))
        if given.action is Action.DELETE:
            change = ProductChange(sku, given.action, origin=given.origin)
            change.must_exist = given.must_exist
            return Draft(shop_key(sku), change, warnings=given.problems)

        change = copy(given)
        change.sku, change.values = sku, {}
        draft = Draft(shop_key(sku), change, warnings=given.problems.copy())

        self._check_kind(change)
        self._slots.fill(draft, given.values)
        if change.action is Action.REPLACE:
            _make_exact(change)
        self._check_aspects(draft)

        draft.mentions = mentioned_keys(change)
        self._addresses.mark(draft)
        return draft

    def _check_kind(self, change: ProductChange) -> None:
        if change.type_id is not None:
            written, change.type_id = change.type_id, change.type_id.strip().lower()
            if change.type_id not in TYPES:
                cause = f"{shown(written)} is not a product type."
                raise refusal("unknown_type", "product_type", cause, f"Use {', '.join(TYPES)}.")

        if change.attribute_set is not None:
            found = self._structure.attribute_set(change.attribute_set)
            if found is None:
                raise refusal(
                    "unknown_attribute_set",
                    "attribute_set",
                    f"{shown(change.attribute_set)} is not an attribute set.",
                    choices([one.name for one in self._structure.attribute_sets]),
                )
            change.attribute_set = found.id

    def _check_aspects(self, draft: Draft) -> None:
        context, structure, change = self._context, self._structure, draft.change
        self._places.check(change)
        stock.check(structure, change)
        self._roles.take_from_values(draft)

        if change.images is not None:
            gallery.check(context, structure, self._roles, change)
        if change.links:
            links.check(context, draft)
        if change.tier_prices is not None:
            tier_prices.check(structure, change)
        if change.axes is not None or change.variants is not None:
            variants.check(context, structure, change)
        if change.bundle is not None:
            change.bundle = bundles.checked(context, change.bundle)
        if change.custom_options is not None:
            change.custom_options = custom_options.checked(context, change.custom_options)
        if change.download_links is not None or change.download_samples is not None:
            downloads.check(context, change)


def _make_exact(change: ProductChange) -> None:
    """In a replacement, whatever is not named goes."""

    def exact(members: Members[Any] | None) -> Members[Any]:
        return Members(members.put if members else [], exact=True)

    for name in _COLLECTIONS:
        setattr(change, name, exact(getattr(change, name)))
    change.websites = exact(change.websites or Members(change.websites_if_new))
    change.links = {kind: exact(change.links.get(kind)) for kind in (*links.TYPES, *change.links)}
    if change.sources is not None:
        change.sources = exact(change.sources)
