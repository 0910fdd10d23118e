"""Numbers as a dry run shows them."""

from decimal import Decimal


def plain(amount: Decimal | None) -> str:
    """Write a number for a person, without the zeros that its column adds."""
    return f"{(amount or Decimal(0)).normalize():f}"
