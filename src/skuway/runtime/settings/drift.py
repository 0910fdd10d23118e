"""The `[drift]` section."""

from pydantic import Field

from skuway.runtime.settings.section import Section


class DriftSettings(Section):
    """How the hub follows the shop."""

    follow_seconds: float = Field(default=30, gt=0, le=3600)
    """Between looks for what others have changed in the shop."""
    every_hours: float | None = Field(default=None, gt=0, le=24 * 366, examples=[24])
    """Also read every product this often. Without it, Skuway does so only when asked."""
