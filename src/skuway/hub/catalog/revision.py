"""What one change makes of one product. No I/O."""

from msgspec.structs import replace

from skuway.hub.catalog.fields import Fields, differing, flatten
from skuway.hub.catalog.records import Product, Saved, State
from skuway.product import one_time
from skuway.product.change import ADMIN, Action, ProductChange
from skuway.product.folding import fold
from skuway.product.outcome import Result
from skuway.product.problem import Problem

ENABLED = 1
DISABLED = 2

_UNPUBLISHED = (State.SAVED, State.HELD, State.SENT)
_NEEDED_BY_DEFAULT = ("name", "price")
_WARNINGS_KEPT = 20


def revise(current: Product | None, change: ProductChange, *, live: bool) -> Saved:
    """Apply a canonical change. With `live`, it tells what the shop already holds."""
    saved = Saved(change.sku, Result.UNCHANGED, change.origin, change.problems, current)
    if not all(problem.warning for problem in change.problems):
        return replace(saved, result=Result.REFUSED)
    if live and current and current.state in _UNPUBLISHED:
        return refuse(saved, _on_its_way(change))

    exists = current is not None and not current.deleted
    if change.must_exist and not exists:
        cause = "The hub has no product with this SKU."
        return refuse(saved, Problem("unknown_sku", cause, sku=change.sku, origin=change.origin))

    document = _next_document(current.document if current and exists else None, change, live)
    old = flatten(current.document) if current and exists else {}
    new = flatten(document) if document else {}

    if exists and document:
        changed = differing(old, new)
        saved.before, saved.after = _only(old, changed), _only(new, changed)
        saved.result = Result.UPDATED if changed else Result.UNCHANGED
    elif exists or document:
        saved.before, saved.after = old, new
        saved.result = Result.CREATED if document else Result.DELETED

    # Sending a product that the shop refused means trying it again, changed or not.
    if saved.result is not Result.UNCHANGED or (current and current.state is State.REFUSED):
        saved.product = _next_product(current, document, change, saved, live)
        saved.sku, saved.is_written = saved.product.document.sku, True
    return saved


def sent_again(current: Product, *, with_stock: bool) -> Saved:
    version = current.version + 1
    effects = one_time.stock_effects(current.document) if with_stock else []
    once = current.once | dict.fromkeys(effects, version)
    product = replace(current, version=version, state=State.SAVED, problems=[], once=once)
    return Saved(current.document.sku, Result.UNCHANGED, product=product, is_written=True)


def refuse(saved: Saved, problem: Problem) -> Saved:
    return replace(saved, result=Result.REFUSED, problems=[*saved.problems, problem])


def _next_document(
    document: ProductChange | None, change: ProductChange, live: bool
) -> ProductChange | None:
    if change.action is Action.DELETE:
        return None
    if document is None or change.action is Action.REPLACE:
        sku = document.sku if document else change.sku
        if live:
            return replace(change, sku=sku, action=Action.UPSERT, origin=None, problems=[])
        document = _new_document(sku, change)
    return fold(document, replace(change, action=Action.UPSERT))


def _new_document(sku: str, change: ProductChange) -> ProductChange:
    """A new product is enabled. Sent for a store view only, it still needs defaults."""
    defaults: Fields = {"status": ENABLED}
    for values in change.values.values():
        for code in _NEEDED_BY_DEFAULT:
            if values.get(code) is not None:
                defaults.setdefault(code, values[code])
    return ProductChange(sku, values={ADMIN: defaults})


def _next_product(
    current: Product | None,
    document: ProductChange | None,
    change: ProductChange,
    saved: Saved,
    live: bool,
) -> Product:
    current = current or Product(ProductChange(change.sku), 0, State.SAVED)
    version = current.version + 1
    product = replace(
        current,
        document=document or current.document,
        deleted=document is None,
        version=version,
        state=State.SAVED,
        problems=[],
    )
    if live:
        return replace(product, state=State.LIVE, live_version=version, once={})

    # Warnings stay with the product until it is exported, so that its receipt tells of them.
    if warnings := [*(current.problems if current.state is State.SAVED else ()), *saved.problems]:
        placeless = dict.fromkeys(replace(one, sku=None, origin=None) for one in warnings)
        product.problems = list(placeless)[-_WARNINGS_KEPT:]

    if change.action is not Action.UPSERT:
        product.once = {one_time.REPLACE: version}
    # Stock goes whole: the shop's flag may have moved while ours stayed as it was.
    if change.action is Action.REPLACE or _sets_stock(change, saved):
        product.once = product.once | dict.fromkeys(one_time.stock_effects(change), version)
    return product


def _sets_stock(change: ProductChange, saved: Saved) -> bool:
    stock_fields = (f"stock.{column}" for column in change.stock)
    return "product.sources" in saved.after or not saved.after.keys().isdisjoint(stock_fields)


def _only(fields: Fields, names: list[str]) -> Fields:
    return {name: fields[name] for name in names if name in fields}


def _on_its_way(change: ProductChange) -> Problem:
    return Problem(
        "unpublished_change",
        "The hub has a change to this product that the shop has not confirmed yet.",
        "Try again once it is live.",
        sku=change.sku,
        origin=change.origin,
    )
