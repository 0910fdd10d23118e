"""The `[drift]` section."""

from pydantic import Field

from skuway.runtime.settings.section import Section


class DriftSettings(Section):
    """Comparing the shop with the hub on a schedule."""

    every_hours: float | None = Field(default=None, gt=0, le=24 * 366, examples=[24])
    """Look for drift this often. Without it, Skuway looks only when asked."""
