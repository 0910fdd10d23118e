"""The `[bulk]` section."""

from skuway.runtime.settings.section import Section


class BulkSettings(Section):
    """The Bulk API."""

    enabled: bool = True
    """Whether large requests take the CSV pipeline."""
    threshold: int = 500
    """More products than this take the CSV pipeline."""
