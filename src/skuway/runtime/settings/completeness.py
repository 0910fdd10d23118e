"""The `[completeness]` section."""

from skuway.runtime.settings.section import Section


class CompletenessSettings(Section):
    """What a product needs before it is complete."""
