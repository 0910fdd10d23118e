"""Jobs that kill their own process, as a lack of memory would."""

import os
import signal
import time

from skuway.runtime.jobs.kinds import job_kind


@job_kind("deadly", bool, lane="deadly")
def deadly(job, gets_on):
    deaths = job.checkpoint(int) or 0
    if deaths < 6:
        job.save_checkpoint(deaths + gets_on)
        time.sleep(0.1)
        os.kill(os.getpid(), signal.SIGKILL)


@job_kind("harmless", float, lane="harmless")
def harmless(job, seconds):
    time.sleep(seconds)
