"""The `[images]` section."""

from skuway.runtime.settings.section import Section


class ImagesSettings(Section):
    """Where images may be downloaded from."""

    allowed_hosts: list[str] = []
    """Private addresses are refused unless their host is listed."""
