"""The refusals that only the shop makes, foretold for a dry run: missing children, taken URLs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from skuway.hub.catalog.records import Saved, State
from skuway.hub.catalog.rows import all_products, batches, get_products
from skuway.hub.catalog.tables import products
from skuway.hub.follow.catching_up import ShopView
from skuway.product.change import ADMIN, ProductChange, sku_key
from skuway.product.fields import only, split_field
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.product.references import CHILD_FIELDS, children_of
from skuway.product.slug import slug
from skuway.product.types import PARENT_TYPES

Address = tuple[str, str]
"""A store view's code and a URL key."""

_NOT_VISIBLE = 1
_URL_FIELDS = ("url_key", "visibility", "product.websites")


class Forecast:
    """One dry run's. A child may come later in the file, and a URL key be given up there."""

    def __init__(self, view: ShopView, *, refuses_made_keys: bool) -> None:
        self._view, self._tenant = view, view.catalog.tenant
        self._stores = [one for one in view.catalog.structure.stores if one.code != ADMIN]
        self._refuses_made_keys = refuses_made_keys
        self._types: dict[str, str | None] = {}
        """By `sku_key`, of the products that the file creates. None for one that it deletes."""
        self._left: set[str] = set()
        """The products whose addresses in the hub no longer count."""
        self._claimed: dict[Address, str] = {}

    def checked(self, results: Iterable[Saved]) -> Iterator[Saved]:
        """Yield each result once. Those that depend on the rest of the file come last."""
        contested, parents = [], []
        for saved in results:
            if saved.result in (Result.REFUSED, Result.UNCHANGED):
                yield saved
            elif not CHILD_FIELDS.keys().isdisjoint(saved.after) and _children(saved):
                parents.append(saved)
            elif self._taken_address(saved):
                contested.append(saved)
            else:
                yield self._settled(saved, None)

        self._left.update(sku_key(saved.sku) for saved in contested)
        yield from (self._settled(saved, self._taken_address(saved)) for saved in contested)
        for some in batches(parents):
            types = self._types_of({sku_key(sku) for saved in some for sku in _children(saved)})
            for saved in some:
                yield self._settled(saved, _bad_child(saved, types) or self._taken_address(saved))

    def _settled(self, saved: Saved, problem: Problem | None) -> Saved:
        key = sku_key(saved.sku)
        if problem:
            self._left.discard(key)
            saved.result, saved.problems = Result.REFUSED, [problem, *saved.problems]
        elif saved.result is Result.DELETED:
            self._types[key] = None
            self._left.add(key)
        elif saved.product:
            if saved.result is Result.CREATED:
                self._types[key] = saved.product.document.type_id or "simple"
            if _may_move(saved):
                self._left.add(key)
                for address in self._addresses(saved.product.document):
                    self._claimed.setdefault(address, saved.sku)
        return saved

    def _taken_address(self, saved: Saved) -> Problem | None:
        if saved.product is None or not _may_move(saved):
            return None
        document, key = saved.product.document, sku_key(saved.sku)
        if not (self._refuses_made_keys or any(v.get("url_key") for v in document.values.values())):
            return None

        for address in self._addresses(document):
            owner = self._owners.get(address[0], {}).get(address[1])
            owner = self._claimed.get(address) or (
                None if owner is None or sku_key(owner) in self._left else owner
            )
            if owner and sku_key(owner) != key:
                cause = Message(
                    'The URL key "%(key)s" belongs to the product "%(sku)s".',
                    key=address[1],
                    sku=owner,
                )
                remedy = Message("Give this product another url_key.")
                return Problem("url_key_taken", cause, remedy, "url_key", saved.sku, saved.origin)
        return None

    @cached_property
    def _owners(self) -> dict[str, dict[str, str]]:
        """By store view and URL key, the SKU that has it before the file."""
        owners: dict[str, dict[str, str]] = defaultdict(dict)
        for batch in all_products(self._tenant, ~products.c.deleted):
            for product in batch:
                document = product.in_shop if product.state is State.REFUSED else product.document
                for store, key in self._addresses(document) if document else ():
                    owners[store].setdefault(key, product.document.sku)
        return owners

    def _addresses(self, document: ProductChange) -> Iterator[Address]:
        defaults = document.values.get(ADMIN, {})
        default_key = defaults.get("url_key") or slug(str(defaults.get("name") or ""))
        websites = document.websites.put if document.websites else []
        for store in self._stores:
            own = document.values.get(store.code, {})
            is_visible = (own.get("visibility") or defaults.get("visibility")) != _NOT_VISIBLE
            key = own.get("url_key") or default_key
            if key and is_visible and store.website_id in websites:
                yield store.code, str(key)

    def _types_of(self, keys: set[str]) -> dict[str, str | None]:
        outside = sorted(keys - self._types.keys())
        for some in batches(outside):
            self._view.refresh(some)
        known = {
            key: product.document.type_id or "simple"
            for key, product in get_products(self._tenant, outside).items()
            if product.present and (product.in_shop or product.state is not State.REFUSED)
        }
        return {key: self._types.get(key) or known.get(key) for key in keys}


def _may_move(saved: Saved) -> bool:
    names_it = any(split_field(field)[0] in _URL_FIELDS for field in saved.after)
    return saved.result is Result.CREATED or (saved.result is Result.UPDATED and names_it)


def _children(saved: Saved) -> dict[str, str]:
    return children_of(only(saved.product.document, saved.after)) if saved.product else {}


def _bad_child(saved: Saved, types: dict[str, str | None]) -> Problem | None:
    for sku, field in _children(saved).items():
        key = sku_key(sku)
        if types[key] is None:
            cause = Message('Neither the shop nor this file has the child "%(sku)s".', sku=sku)
            remedy = Message("Import the children too.")
            return Problem("unknown_child", cause, remedy, field, saved.sku, saved.origin)
        if types[key] in PARENT_TYPES:
            cause = Message('The child "%(sku)s" is a %(type)s product.', sku=sku, type=types[key])
            remedy = Message("A child must be simple, virtual or downloadable.")
            return Problem("bad_child", cause, remedy, field, saved.sku, saved.origin)
    return None
