"""Recording a load's outcomes in batches, including the last batch after an error."""

import time
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from skuway.product.outcome import Outcome

SETTLE_OUTCOMES = 2000
SETTLE_SECONDS = 0.5


def record_in_batches(outcomes: Iterable[Outcome], settle: Callable[[list[Outcome]], None]) -> None:
    held: list[Outcome] = []
    settled_at = time.monotonic()
    try:
        for outcome in outcomes:
            # The whole products, which are kept for undo, may be large.
            held.append(replace(outcome, earlier=None, written=None))
            if len(held) >= SETTLE_OUTCOMES or time.monotonic() > settled_at + SETTLE_SECONDS:
                # If this raises, it may yet have committed, so it is never repeated.
                some, held = held, []
                settle(some)
                settled_at = time.monotonic()
    finally:
        if held:
            settle(held)
