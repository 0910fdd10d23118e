"""The `[guards]` section."""

from pydantic import Field

from skuway.runtime.settings.section import Section


class Guard(Section):
    """What of one source waits for a person."""

    hold_price_cut_percent: float = Field(default=80, ge=0, le=100)
    """Hold a price or special price that falls by more than this. 100 holds none."""
    hold_price_rise_factor: float = Field(default=5, ge=1)
    """Hold a price or special price that grows more than this many times. `inf` holds none."""
    hold_zero_prices: bool = True
    """Hold a price or special price that goes to zero."""
    max_off_sale_percent: float = Field(default=50, ge=0, le=100)
    """Hold a file that takes more than this share of its source's products off sale."""
    off_sale_minimum: int = Field(default=20, ge=1)
    """That rule applies once the source has this many products on sale."""

    max_price_cut_percent: float | None = Field(default=None, ge=0, le=100, examples=[50])
    """Hold the whole file for a cut of more than this, in place of `hold_price_cut_percent`."""
    zero_prices: bool | None = Field(default=None, examples=[True])
    """Hold the whole file for a zero or cleared price, in place of `hold_zero_prices`."""
    max_disabled_percent: float | None = Field(default=None, ge=0, le=100, examples=[10])
    """Hold a file that disables or deletes more than this share of all enabled products."""

    @property
    def judges_whole_files(self) -> bool:
        limits = (self.max_price_cut_percent, self.max_disabled_percent)
        return bool(self.zero_prices) or limits != (None, None)


class GuardsSettings(Section):
    """Prices and files that would do damage wait until someone approves or rejects them."""

    logidav: Guard = Field(default_factory=Guard)
    suppliers: dict[str, Guard] = {}
    """The same keys for each supplier by name, and under `magento` for files in Magento's form."""

    def of(self, source: str) -> Guard:
        return self.logidav if source == "logidav" else self.suppliers.get(source, Guard())
