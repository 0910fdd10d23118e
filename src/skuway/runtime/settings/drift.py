"""The `[drift]` section."""

from skuway.runtime.settings.section import Section


class DriftSettings(Section):
    """Comparing the shop with the hub on a schedule."""
