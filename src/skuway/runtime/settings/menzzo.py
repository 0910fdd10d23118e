"""The `[menzzo]` section."""

from skuway.runtime.settings.section import Section


class MenzzoSettings(Section):
    """The connector between the hub and the shop side."""

    folder: str = "meduse/connectors/menzzo/export"
    """Under the exchange; holds pending, processing, complete and failed."""
