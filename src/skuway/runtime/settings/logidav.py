"""The `[logidav]` section."""

from skuway.runtime.settings.section import Section


class LogidavSettings(Section):
    """Where supplier files arrive, and how they are read."""

    folder: str = "meduse/connectors/logidav/new-product"
    """Under the exchange; holds pending, processing, complete, failed and finished."""
