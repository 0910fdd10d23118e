"""A request's stored items as product changes."""

from collections.abc import Iterator
from typing import Any

from skuway.formats.rest import check_item, to_change
from skuway.importer.bulk.items import Status, item_origin, item_pages
from skuway.importer.bulk.records import BulkRequest
from skuway.importer.bulk.stores import scope_of
from skuway.product.change import Action, ProductChange
from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Structure
from skuway.runtime.storage.installation import Tenant


def checked_item_sku(item: Any, method: str) -> str:
    """Return an item's SKU, or raise Refused for a shape that Magento would not take."""
    if method != "DELETE":
        shaped = check_item(item)
        return _text(shaped.sku) or _text(shaped.product.sku)
    if not isinstance(item, dict) or "sku" not in item:
        raise Refused(Problem("missing_field", Message('"sku" is required.'), field="sku"))
    return _text(item["sku"])


def open_changes(
    tenant: Tenant, request: BulkRequest, structure: Structure
) -> Iterator[tuple[int, ProductChange]]:
    """Yield the position and the change of each item that is still open, in order."""
    scope = scope_of(request.store, structure)
    with tenant.files.open(request.body) as body:
        for page in item_pages(tenant, request.job_id, Status.OPEN):
            for item in page:
                sent, origin = from_json(item.json_in(body), dict), item_origin(item.position)
                if request.method == "DELETE":
                    change = ProductChange(_text(sent["sku"]), Action.DELETE, origin=origin)
                else:
                    change = to_change(check_item(sent), structure, scope, origin)
                yield item.position, change


def _text(sku: object) -> str:
    return "" if sku is None or isinstance(sku, dict | list) else str(sku).strip()
