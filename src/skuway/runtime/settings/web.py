"""The `[web]` section."""

from pydantic import NonNegativeInt, PositiveInt

from skuway.product import limits
from skuway.runtime.settings.section import Section


class WebSettings(Section):
    """The web app."""

    session_hours: PositiveInt = 12
    """How long someone stays signed in."""
    requests_per_minute: NonNegativeInt = limits.REQUESTS_PER_MINUTE
    """The most that one user or token may ask of one process. 0 lifts the limit."""
    trusted_proxies: list[str] = ["127.0.0.1"]
    """Addresses whose X-Forwarded-For and X-Forwarded-Proto headers are believed."""
