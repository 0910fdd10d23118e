"""Making a draft of a change, or refusing it, before any product is read."""

from skuway.magento.loader.aspects.url_keys import UrlAttributes
from skuway.magento.loader.batch import refused
from skuway.magento.loader.context import Context
from skuway.magento.loader.draft import Draft
from skuway.magento.loader.references import mentioned_keys
from skuway.product.change import ProductChange
from skuway.product.outcome import Outcome
from skuway.product.problem import Refused
from skuway.product.skus import shop_key
from skuway.product.structure import Structure
from skuway.product.validation.text import storable_sku
from skuway.product.validation.validator import Validator


class Checker:
    def __init__(self, context: Context, structure: Structure) -> None:
        self._structure = structure
        self._validator = Validator(structure)
        self._url_attributes = UrlAttributes(structure)

    def check(self, given: ProductChange) -> Draft | Outcome:
        """Return the draft, or the outcome that refuses the change."""
        if given.problems and not all(problem.warning for problem in given.problems):
            return refused(given, given.problems, None)
        try:
            change, values, warnings, shared = self._validator.check(given)
            if change.new_sku is not None:
                change.new_sku = storable_sku(self._structure, change.new_sku)
        except Refused as error:
            return refused(given, [error.problem, *given.problems], None)

        draft = Draft(
            shop_key(change.sku), change, values, warnings, mentioned_keys(change), shared
        )
        if change.new_sku is not None:
            draft.new_key = shop_key(change.new_sku)
        self._url_attributes.mark(draft)
        return draft
