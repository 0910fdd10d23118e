"""The `[pipelines]` section."""

from skuway.runtime.settings.section import Section


class PipelinesSettings(Section):
    """Import pipelines and their drop folder."""
