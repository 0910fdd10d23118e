"""Where a row of a dry run would come to stand. No I/O."""

from typing import Any

from msgspec import Struct

from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.records import Product, Saved
from skuway.hub.receipts.records import Status
from skuway.product.change import ADMIN, ProductChange
from skuway.product.fields import COUNTS
from skuway.product.not_for_sale import NotForSale
from skuway.product.outcome import Result
from skuway.product.pending import DISABLED
from skuway.product.problem import Problem
from skuway.product.types import PARENT_TYPES

_FOR_WANT_OF_STOCK = {NotForSale.OUT_OF_STOCK, NotForSale.ALL_RESERVED, NotForSale.STRANDED}


class Foretold(Struct):
    status: Status
    result: Result
    problems: list[Problem]
    not_for_sale: list[str] = []


def foretell(saved: Saved, completeness: Completeness) -> Foretold:
    product, result, problems = saved.product, saved.result, saved.problems
    if saved.is_waiting:
        return Foretold(
            Status.WAITING, Result.UPDATED if saved.after else Result.UNCHANGED, problems
        )
    if result is Result.REFUSED:
        return Foretold(Status.REFUSED, result, problems)
    if any(one.guard for one in saved.proposals):
        return Foretold(Status.HELD, result, problems)
    if product is None or product.deleted:
        return Foretold(Status.DELETED, result, problems)
    if reason := reason_to_hold_back(product, completeness):
        return Foretold(Status.HELD, result, [*problems, reason])

    reasons = _not_for_sale(saved, product)
    return Foretold(Status.NOT_FOR_SALE if reasons else Status.LIVE, result, problems, reasons)


def reason_to_hold_back(product: Product | None, completeness: Completeness) -> Problem | None:
    if product is None or not product.pending:
        return None
    return completeness.reason_to_hold(product.present, product.in_shop)


def _not_for_sale(saved: Saved, product: Product) -> list[str]:
    """The shop's own reasons, but for those that the row's status, websites or stock decide."""
    document, is_new = product.document, product.in_shop is None
    reasons = set() if is_new else set(product.not_for_sale)

    if is_new or "status" in saved.after:
        reasons.discard(NotForSale.DISABLED)
        if document.values.get(ADMIN, {}).get("status") == DISABLED:
            reasons.add(NotForSale.DISABLED)
    if is_new or "product.websites" in saved.after:
        reasons.discard(NotForSale.NO_WEBSITE)
        if not (document.websites and document.websites.put):
            reasons.add(NotForSale.NO_WEBSITE)
    if (is_new or not COUNTS.isdisjoint(saved.after)) and document.type_id not in PARENT_TYPES:
        reasons -= _FOR_WANT_OF_STOCK
        if not _has_stock(saved, document):
            reasons.add(NotForSale.OUT_OF_STOCK)
    return [reason.value for reason in NotForSale if reason in reasons]


def _has_stock(saved: Saved, document: ProductChange) -> bool:
    stock: dict[str, Any] = document.stock
    if stock.get("manage_stock") == 0:
        return True
    if document.sources and ("product.sources" in saved.after or "stock.qty" not in saved.after):
        return any(
            one.in_stock is not False and (one.quantity or 0) > 0 for one in document.sources.put
        )

    has_quantity = (stock.get("qty") or 0) > (stock.get("min_qty") or 0)
    # A quantity brings back a product that ran out by itself, and none that a person took out.
    had_run_out = "stock.qty" in saved.before and (saved.before["stock.qty"] or 0) <= 0
    comes_back = has_quantity and had_run_out and "stock.is_in_stock" not in saved.after
    is_offered = stock.get("is_in_stock") != 0 or comes_back
    return is_offered and (has_quantity or bool(stock.get("backorders")))
