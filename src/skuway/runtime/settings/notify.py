"""The `[notify]` section."""

from skuway.runtime.settings.section import Section


class NotifySettings(Section):
    """Telling other systems and people."""
