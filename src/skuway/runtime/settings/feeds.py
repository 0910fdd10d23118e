"""The `[feeds]` section."""

from skuway.runtime.settings.section import Section


class FeedsSettings(Section):
    """Where suppliers' feeds may be fetched from."""

    allowed_hosts: list[str] = []
    """Private addresses are refused unless their host is listed."""
