"""The `[pipelines]` section."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from skuway.runtime.settings.section import LocalPath, Section


def _checked_cron(expression: str) -> str:
    try:
        next(CronSim(expression, datetime.now(UTC)))
    except (CronSimError, StopIteration) as error:
        raise ValueError('this is not a cron expression such as "0 3 * * *"') from error
    return expression


class PipelinesSettings(Section):
    """Import pipelines and their drop folder."""

    drop_folder: str = "var/pacemaker/import"
    """The folder in the exchange where CSV files and their .ok files are dropped."""
    scan_seconds: PositiveFloat = 60
    """How often the drop folder is looked at."""
    images: LocalPath | None = Field(default=None, examples=["/var/www/magento/pub/media/import"])
    """The folder of the images that imported files name by a path."""
    attempts: PositiveInt = 10
    """How often a step is tried when the shop is away or the reindex command fails."""
    wait_seconds: NonNegativeFloat = 30
    """The wait between two attempts."""
    expire_after_hours: PositiveFloat = 6
    """A pipeline that is still paused or waiting for an attempt by then expires."""
    reindex_command: list[str] = []
    """A program and its arguments, run as each pipeline's last step. Empty: no such step."""
    cron: dict[
        Literal["import_catalog", "import_price", "import_inventory"],
        Annotated[str, AfterValidator(_checked_cron)],
    ] = {}
    """By pipeline, when dropped files are imported, in UTC. Without an entry: at once."""
