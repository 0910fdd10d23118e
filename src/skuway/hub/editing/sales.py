"""A sale: special prices worked out from each product's price or cost."""

from datetime import date
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal

from skuway.hub.catalog.search.fields import value_in
from skuway.product import values
from skuway.product.change import ProductChange, Value
from skuway.product.message import Message

BASES = ("price", "cost")
CENT = Decimal("0.01")

NO_SALE: dict[str, Value] = dict.fromkeys(("special_price", "special_from_date", "special_to_date"))


class Sale:
    """Making one raises Refused for terms that no product could take."""

    def __init__(
        self,
        base: str,
        percent: Decimal,
        ending: Decimal | None,
        starts_on: date | None,
        ends_on: date | None,
    ) -> None:
        if base not in BASES:
            cause = Message("A special price is worked out from the price or the cost.")
            raise values.refusal("bad_sale", "field", cause)
        if percent <= -100:
            raise values.refusal("bad_sale", "value", Message("That would leave no price."))
        if base == "price" and percent >= 0:
            cause = Message("A special price must be below the price.")
            remedy = Message("For a fifth off, give -20.")
            raise values.refusal("bad_sale", "value", cause, remedy)
        if ending is not None and (ending < 0 or ending != to_the_cent(ending)):
            cause = Message("An ending is the last digits of a price, such as 0.99 or 9.")
            raise values.refusal("bad_sale", "ending", cause)
        if starts_on and ends_on and ends_on < starts_on:
            cause = Message("The sale would end before it starts.")
            raise values.refusal("bad_sale", "ends_on", cause)

        self._base, self._percent, self._ending = base, percent, ending
        # An earlier sale's dates would otherwise hold for this one.
        self._dates: dict[str, Value] = {
            "special_from_date": starts_on.isoformat() if starts_on else None,
            "special_to_date": ends_on.isoformat() if ends_on else None,
        }

    def values_for(self, product: ProductChange, store: str) -> dict[str, Value]:
        """Return nothing for a product without a price of its own. Raises Refused."""
        if product.type_id == "bundle":
            # A bundle's special price is the percentage of its price that is paid.
            share = 100 + self._percent
            return {"special_price": share, **self._dates} if self._base == "price" else {}

        given = value_in(product, store, "price")
        if given is None or product.type_id in ("configurable", "grouped"):
            return {}
        if (base := value_in(product, store, self._base)) is None:
            cause = Message("The product has no cost to work a special price out from.")
            raise values.refusal("no_cost", "cost", cause, Message("Give it one."))

        price = values.number("price", given)
        exact = values.number(self._base, base) * (100 + self._percent) / 100
        special = self._rounded(exact, price)
        if not 0 < special < price:
            cause = Message(
                "The special price would be %(special)s, and the price is %(price)s.",
                special=f"{special:.2f}",
                price=f"{price:.2f}",
            )
            raise values.refusal("no_discount", "special_price", cause)
        return {"special_price": special, **self._dates}

    def _rounded(self, amount: Decimal, price: Decimal) -> Decimal:
        """Take the nearest amount with the ending, but never round up to the full price."""
        if self._ending is None:
            return to_the_cent(amount)
        step = 10 ** len(str(int(self._ending))) if self._ending >= 1 else 1
        steps = ((amount - self._ending) / step).to_integral_value(ROUND_HALF_DOWN)
        nearest = max(steps, Decimal(0)) * step + self._ending
        return nearest - step if amount < price <= nearest and nearest > step else nearest


def to_the_cent(amount: Decimal) -> Decimal:
    # What is too large to round is refused by the catalog, for that product alone.
    return amount.quantize(CENT, ROUND_HALF_UP) if abs(amount) < values.LARGEST_DECIMAL else amount
