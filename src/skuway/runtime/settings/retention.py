"""The `[retention]` section."""

from pydantic import PositiveInt

from skuway.runtime.settings.section import Section


class RetentionSettings(Section):
    """How long the past is kept. Nothing that unfinished work needs is ever removed."""

    job_days: PositiveInt = 90
    """Ended jobs, with their problems, their files and what it takes to undo them."""
    history_days: PositiveInt = 365
    """Earlier versions of products, and images that no kept version uses."""
