"""The `[web]` section."""

from skuway.runtime.settings.section import Section


class WebSettings(Section):
    """The web app."""
