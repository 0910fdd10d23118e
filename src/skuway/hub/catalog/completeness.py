"""The share of its family's required attributes that a product has, in each store view."""

from functools import cache
from hashlib import sha256

from skuway.product.change import ADMIN, ProductChange
from skuway.product.encoding import to_json
from skuway.product.message import Message
from skuway.product.pending import DISABLED
from skuway.product.problem import Problem
from skuway.product.structure import AttributeSet, Structure
from skuway.runtime.settings.completeness import CompletenessSettings

_COLLECTIONS = ("images", "categories", "websites")


class Completeness:
    def __init__(self, settings: CompletenessSettings, structure: Structure) -> None:
        self._settings = settings
        self._structure = structure
        self._stores = [store for store in structure.stores if store.code != ADMIN]
        self._needs = {one.id: self._family_needs(one) for one in structure.attribute_sets}
        self._needs_of = cache(self._list_needs)

    @property
    def rules(self) -> str:
        """A digest of all the settings and structure that completeness depends on."""
        stores = [(store.code, store.website_id) for store in self._stores]
        return sha256(to_json([self._settings.model_dump(), self._needs, stores])).hexdigest()

    def missing(self, product: ProductChange, store: str = ADMIN) -> list[str]:
        return self._measure(product, store)[1]

    def percentages(self, product: ProductChange) -> dict[str, int]:
        """Return the completeness of the default scope and of each store view."""
        default = self._measure(product, ADMIN)[0]
        figures = {ADMIN: default}
        for store in self._stores:
            may_differ = store.code in product.values or store.code in self._settings.translated
            figures[store.code] = self._measure(product, store.code)[0] if may_differ else default
        return figures

    def reason_to_hold(
        self, product: ProductChange | None, in_shop: ProductChange | None
    ) -> Problem | None:
        """An incomplete product may not go on sale. One already on sale is still updated."""
        if product is None or (in_shop and in_shop.values.get(ADMIN, {}).get("status") != DISABLED):
            return None

        defaults = product.values.get(ADMIN, {})
        if in_shop is None and not str(defaults.get("name") or "").strip():
            cause = Message("The product has no name.")
            return Problem("no_name", cause, Message("Give it one."), "name", product.sku)
        needs_price = self._applies("price", product.type_id or "simple")
        if in_shop is None and needs_price and defaults.get("price") is None:
            cause = Message("The product has no price.")
            return Problem(
                "no_price",
                cause,
                Message("Approve the held one, or give it one."),
                "price",
                product.sku,
            )

        # Taking a product off sale must never wait for its description.
        minimum = self._settings.minimum
        if not minimum or defaults.get("status") == DISABLED:
            return None

        for store in (ADMIN, *self._stores_selling(product)):
            percentage, missing = self._measure(product, store)
            if percentage < minimum:
                where = (
                    "" if store == ADMIN else Message(" in the store view %(store)s", store=store)
                )
                cause = Message(
                    "The product is %(percentage)s%% complete%(where)s, and needs %(minimum)s%%.",
                    percentage=percentage,
                    where=where,
                    minimum=minimum,
                )
                return Problem(
                    "incomplete",
                    cause,
                    Message("Add %(missing)s.", missing=", ".join(missing)),
                    sku=product.sku,
                )
        return None

    def _family_needs(self, family: AttributeSet) -> list[str]:
        needs = list(self._settings.required)
        for name, codes in self._settings.families.items():
            if self._structure.attribute_set(name) is family:
                needs += codes
        return [
            code for code in dict.fromkeys(needs) if code in _COLLECTIONS or code in family.codes
        ]

    def _stores_selling(self, product: ProductChange) -> list[str]:
        websites = product.websites.put if product.websites else []
        return [store.code for store in self._stores if store.website_id in websites]

    def _measure(self, product: ProductChange, store: str) -> tuple[int, list[str]]:
        family = int(product.attribute_set or self._structure.default_attribute_set_id)
        translated = self._settings.translated.get(store, [])
        needs = self._needs_of(family, product.type_id or "simple", store)

        own = product.values.get(store, {})
        defaults = product.values.get(ADMIN, {})
        missing = []
        for code in needs:
            if code in _COLLECTIONS:
                is_there = (members := getattr(product, code)) and members.put
            else:
                inherited = code not in translated and defaults.get(code) is not None
                is_there = inherited or own.get(code) is not None
            if not is_there:
                missing.append(code)

        return 100 * (len(needs) - len(missing)) // len(needs) if needs else 100, missing

    def _list_needs(self, family: int, type_id: str, store: str) -> list[str]:
        needs = (*self._needs.get(family, ()), *self._settings.translated.get(store, ()))
        return [code for code in dict.fromkeys(needs) if self._applies(code, type_id)]

    def _applies(self, code: str, type_id: str) -> bool:
        # These take their price from their children.
        if code == "price" and type_id in ("configurable", "grouped", "bundle"):
            return False
        attribute = self._structure.attributes.get(code)
        return not attribute or not attribute.applies_to or type_id in attribute.applies_to
