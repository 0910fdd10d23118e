"""The `[guards]` section."""

from skuway.runtime.settings.section import Section


class GuardsSettings(Section):
    """When a file is held for approval."""
