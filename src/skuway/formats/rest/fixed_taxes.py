"""A fixed product tax among a product's custom attributes: a list of amounts, which replaces."""

from typing import Any

from skuway.formats.rest import scalars
from skuway.product.change import ADMIN, FixedTax, Reference, TaxRate
from skuway.product.message import Message
from skuway.product.values import refusal


def fixed_tax(code: str, given: Any) -> FixedTax:
    entries = given or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        cause = Message("A fixed product tax is a list of objects.")
        raise refusal("bad_fixed_tax", code, cause, Message("Give each a country and a value."))

    kept = (entry for entry in entries if not scalars.flag(code, entry.get("delete")))
    return FixedTax(code, [_rate(code, entry) for entry in kept], whole=True)


def _rate(code: str, entry: dict[str, Any]) -> TaxRate:
    # Magento's admin sends the amount as `price`, and its API gives it back as `value`.
    amount = scalars.number(code, entry.get("price")) or scalars.number(code, entry.get("value"))
    if amount is None or not (country := scalars.text(code, entry.get("country"))):
        cause = Message("An amount of a fixed product tax lacks its country or its value.")
        raise refusal("bad_fixed_tax", code, cause, Message("Give each a country and a value."))

    state = scalars.text(code, entry.get("state")) or "0"
    region: Reference = scalars.identifier(code, state) if state.isdecimal() else state
    website = scalars.whole_number(code, entry.get("website_id"))
    return TaxRate(country, amount, region, website or ADMIN)
