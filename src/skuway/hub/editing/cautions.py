"""Warnings for a person's edit that is valid, yet will not have the effect that they expect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import select

from skuway.hub.catalog.rows import batches, get_products
from skuway.hub.catalog.tables import references
from skuway.hub.catalog.writing import Catalog
from skuway.product.change import ADMIN, DEFAULT_SOURCE, Action, ProductChange, sku_key
from skuway.product.folding import fold
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.structure import Scope
from skuway.product.types import PARENT_TYPES


def add_cautions(catalog: Catalog, changes: Sequence[ProductChange]) -> None:
    """Add to each change's problems. The products are judged as all the changes leave them."""
    axis_codes = {
        code
        for code, one in catalog.structure.attributes.items()
        if one.input in ("select", "boolean") and one.scope is Scope.GLOBAL
    }
    concerned = {
        sku_key(change.sku): change
        for change in changes
        if change.action is Action.UPSERT
        and (
            change.stock
            or change.axes
            or change.variants
            or not axis_codes.isdisjoint(change.values.get(ADMIN, ()))
        )
    }
    if not concerned:
        return

    after = _ProductsAfter(catalog, concerned)
    parents = _parents_of(catalog, [key for key, one in concerned.items() if one.values])
    after.load([*concerned, *(parent for some in parents.values() for parent in some)])
    for key, change in concerned.items():
        if product := after.get(key):
            found = [*_stock_cautions(change, product)]
            if change.axes or change.variants:
                found += _variant_cautions(after, product)
            for parent in filter(None, map(after.get, parents[key])):
                found += _variant_cautions(after, parent, change)
            change.problems += found


class _ProductsAfter:
    def __init__(self, catalog: Catalog, changes: dict[str, ProductChange]) -> None:
        self._catalog = catalog
        self._changes = changes
        self._products: dict[str, ProductChange | None] = {}

    def get(self, key: str) -> ProductChange | None:
        return self._products.get(key)

    def load(self, keys: Sequence[str]) -> None:
        missing = [key for key in keys if key not in self._products]
        self._products |= dict.fromkeys(missing)
        for key, product in get_products(self._catalog.tenant, missing).items():
            document, change = product.present, self._changes.get(key)
            if document and change:
                document = fold(document, self._catalog.canonical.valid_parts(change))
            self._products[key] = document


def _parents_of(catalog: Catalog, keys: list[str]) -> dict[str, list[str]]:
    """Return by `sku_key` the products that name each: its parents are among them."""
    tenant, parents = catalog.tenant, defaultdict(list)
    query = select(references.c.target_key, references.c.sku_key).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        for some in batches(keys):
            for child, parent in connection.execute(query.where(references.c.target_key.in_(some))):
                parents[child].append(parent)
    return parents


def _stock_cautions(change: ProductChange, product: ProductChange) -> Iterator[Problem]:
    stock: dict[str, Any] = product.stock
    if product.type_id in PARENT_TYPES:
        if "qty" in change.stock:
            cause = Message("This product has no quantity of its own, so that was left out.")
            yield _warning("not_for_this_type", "qty", cause, Message("Give it to its children."))
        return

    sources = product.sources.put if product.sources else ()
    sells_without_stock = (
        (stock.get("backorders") and not stock.get("use_config_backorders", 1))
        or not (stock.get("manage_stock", 1) or stock.get("use_config_manage_stock", 1))
        or any(one.source != DEFAULT_SOURCE for one in sources)
    )
    is_put_in = "is_in_stock" in change.stock and stock.get("is_in_stock")
    if is_put_in and (stock.get("qty") or 0) <= 0 and not sells_without_stock:
        cause = Message("Without a quantity it stays out of stock, unless it takes backorders.")
        yield _warning("no_quantity", "is_in_stock", cause, Message("Give it a quantity."))


def _variant_cautions(
    after: _ProductsAfter, parent: ProductChange, of_child: ProductChange | None = None
) -> Iterator[Problem]:
    """Warn of all of a parent's variants, or of the one that a change is for."""
    axes = [str(axis.attribute) for axis in parent.axes.put] if parent.axes else []
    keys = [sku_key(str(one.product)) for one in parent.variants.put] if parent.variants else []
    named = [code for code in axes if of_child and code in of_child.values.get(ADMIN, ())]
    if not axes or (of_child and not (named and sku_key(of_child.sku) in keys)):
        return

    after.load(keys)
    by_options: dict[tuple[Any, ...], list[str]] = defaultdict(list)
    for child in filter(None, map(after.get, keys)):
        defaults = child.values.get(ADMIN, {})
        by_options[tuple(defaults.get(code) for code in axes)].append(child.sku)

    field = named[0] if named else "variants"
    for options, skus in by_options.items():
        judged = [sku for sku in skus if not of_child or sku_key(sku) == sku_key(of_child.sku)]
        if None in options:
            for sku in judged:
                cause = Message(
                    "Shoppers cannot choose the variant %(sku)s of %(parent)s: it lacks an option.",
                    sku=sku,
                    parent=parent.sku,
                )
                yield _warning("variant_without_option", field, cause, Message("Give it one."))
        elif judged and len(skus) > 1:
            cause = Message(
                "The variants %(skus)s of %(parent)s have the same options.",
                skus=", ".join(skus),
                parent=parent.sku,
            )
            remedy = Message("Only one of them can be chosen.")
            yield _warning("variants_alike", field, cause, remedy)


def _warning(code: str, field: str, cause: str, remedy: str) -> Problem:
    return Problem(code, cause, remedy, field, warning=True)
