"""Values that are given for one store view, though other views share them."""

from collections import defaultdict
from typing import NamedTuple

from skuway.product.message import Message
from skuway.product.structure import Attribute, Scope, Store, Structure
from skuway.product.validation.candidate import Candidate
from skuway.product.validation.places import SharedValue, Stored, places_of
from skuway.product.values import refusal, shown
from skuway.product.wording import option_label


class _Given(NamedTuple):
    store: Store
    value: Stored


class Scopes:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._attributes = {one.id: one for one in structure.attributes.values()}
        self._stores = {store.id: store for store in structure.stores}

    def check(self, product: Candidate, shared: list[SharedValue], is_new: bool) -> None:
        by_place: dict[tuple[int, int], list[_Given]] = defaultdict(list)
        for attribute_id, store_id, value in shared:
            store = self._stores[store_id]
            is_global = self._attributes[attribute_id].scope is Scope.GLOBAL
            by_place[attribute_id, 0 if is_global else store.website_id].append(
                _Given(store, value)
            )

        for (attribute_id, website_id), given in by_place.items():
            attribute = self._attributes[attribute_id]
            if website_id:
                self._check_website_value(product, attribute, given, is_new)
            else:
                self._check_global_value(product, attribute, given, is_new)

    def _check_website_value(
        self, product: Candidate, attribute: Attribute, given: list[_Given], is_new: bool
    ) -> None:
        if not is_new and all(_is_stored(product, attribute, one) for one in given):
            return
        _refuse_two_values(attribute, given)

        named = {one.store.id for one in given}
        places = places_of(self._structure, attribute, given[0].store)
        others = [self._stores[store_id].code for _, store_id in places if store_id not in named]
        if others and not is_new:
            codes = ", ".join(others)
            cause = Message(
                "The views of a website share this value, so it changes in %(codes)s too.",
                codes=codes,
            )
            product.warn("changes_other_views", attribute.code, cause)

    def _check_global_value(
        self, product: Candidate, attribute: Attribute, given: list[_Given], is_new: bool
    ) -> None:
        place = (attribute.id, 0)
        present = product.stored.get(place)
        # A change of scope leaves rows behind in the views. An export repeats them.
        news = [
            one
            for one in given
            if one.store.id == 0
            or (one.value is not None and not _is_stored(product, attribute, one))
        ]
        if not news:
            product.values.pop(place, None)
            if present is not None and any(one.value is None for one in given):
                cause = Message(
                    "All store views share this value, so one view cannot clear it. It stays."
                )
                product.warn(
                    "not_by_store", attribute.code, cause, Message("Clear it as the default.")
                )
            return

        _refuse_two_values(attribute, news)
        store, value = news[0]
        is_default = any(one.store.id == 0 for one in news)
        has_other_views = len(self._stores) > 2
        if is_default or is_new or value == present or not has_other_views:
            return

        website = self._structure.website(store.website_id)
        if attribute.input == "price" and not (website and website.is_default):
            cause = Message(
                "The shop has one price for all websites, and this one is for %(code)s.",
                code=store.code,
            )
            remedy = Message(
                "Give it without a store view, or set Magento's price scope to Website."
            )
            raise refusal("not_by_store", attribute.code, cause, remedy)
        cause = Message(
            "All store views share this value, so it changes not only in %(code)s.", code=store.code
        )
        product.warn("changes_other_views", attribute.code, cause)


def _is_stored(product: Candidate, attribute: Attribute, given: _Given) -> bool:
    return product.stored.get((attribute.id, given.store.id)) == given.value


def _refuse_two_values(attribute: Attribute, given: list[_Given]) -> None:
    first = given[0]
    if other := next((one for one in given if one.value != first.value), None):
        cause = Message(
            "Two values are given where the shop keeps one: %(attribute)s, and %(other)s.",
            attribute=_in_words(attribute, first),
            other=_in_words(attribute, other),
        )
        raise refusal(
            "two_values", attribute.code, cause, Message("Give the same in both, or only one.")
        )


def _in_words(attribute: Attribute, given: _Given) -> str:
    written = "" if given.value is None else option_label(attribute, given.value)
    return f"{shown(written)} ({given.store.code})"
