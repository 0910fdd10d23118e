"""A job that stops halfway until a file appears, for tests with several processes."""

import time
from pathlib import Path

from skuway.runtime.jobs.kinds import job_kind


@job_kind("gated", str, lane="gated")
def gated(job, gate):
    if not job.checkpoint(bool):
        with job.write():
            job.count({"before": 1})
            job.save_checkpoint(True)

    while not Path(gate).exists():
        time.sleep(0.02)
    job.count({"after": 1})
