"""The `[worker]` section."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from skuway.runtime.settings.section import Section


class WorkerSettings(Section):
    """The processes that run jobs."""

    sides: list[Literal["hub", "shop"]] = ["hub", "shop"]
    """The halves whose folders are scanned. Name one to run the two apart."""
    jobs_per_tenant: PositiveInt = 8
    """How many jobs, and how many scans, of one tenant a worker runs at a time."""
    silence_seconds: PositiveFloat = 20
    """A worker that is silent for this long loses its jobs to the others."""
    longest_wait_seconds: PositiveFloat = 60
    """During an outage the wait between tries doubles from one second up to this."""
    stop_seconds: PositiveFloat = 20
    """How long a stopping worker lets its jobs reach a checkpoint."""
    log_format: Literal["text", "json"] = "text"
    """How log lines are written to standard error: text or json."""
