"""The `[bulk]` section."""

from pydantic import NonNegativeInt, PositiveFloat

from skuway.runtime.settings.section import Section


class BulkSettings(Section):
    """The Bulk API."""

    enabled: bool = True
    """Whether large requests take the CSV pipeline."""
    threshold: NonNegativeInt = 500
    """More products than this take the CSV pipeline."""
    expire_after_hours: PositiveFloat = 6
    """How long a request waits for a shop that is away, before its open items fail."""
