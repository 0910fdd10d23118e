"""The `[guards]` section."""

from pydantic import Field

from skuway.runtime.settings.section import Section


class Guard(Section):
    """What makes one source's file wait for a person. Everything is off by default."""

    max_price_cut_percent: float | None = Field(default=None, ge=0, le=100, examples=[50])
    """Hold a file that lowers any product's price or special price by more than this."""
    zero_prices: bool = False
    """Hold a file that sets a price to zero or clears it."""
    max_disabled_percent: float | None = Field(default=None, ge=0, le=100, examples=[10])
    """Hold a file that disables or deletes more than this share of the enabled products."""

    @property
    def is_on(self) -> bool:
        return self != Guard()


class GuardsSettings(Section):
    """Files that would do damage wait until someone approves or rejects them."""

    logidav: Guard = Field(default_factory=Guard)
    suppliers: dict[str, Guard] = {}
    """The same keys for each supplier's spreadsheets, by the supplier's name."""

    def of(self, source: str) -> Guard:
        return self.logidav if source == "logidav" else self.suppliers.get(source, Guard())
