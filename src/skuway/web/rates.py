"""How often one caller may ask. Each process counts for itself."""

import math
import time
from collections import Counter
from collections.abc import Hashable

from skuway.web.errors import ApiError
from skuway.web.translation import N_

MINUTE = 60


class Rate:
    """Used from the event loop alone, so it needs no lock."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self.counts: Counter[Hashable] = Counter()
        self.ends_at = 0.0

    def count(self, caller: Hashable) -> None:
        now = time.monotonic()
        if now >= self.ends_at:
            self.counts.clear()
            self.ends_at = now + MINUTE

        self.counts[caller] += 1
        if 0 < self.per_minute < self.counts[caller]:
            message = N_("Too many requests. Wait a minute, then try again.")
            wait = {"Retry-After": str(math.ceil(self.ends_at - now))}
            raise ApiError(429, "too_many_requests", message, headers=wait)
