"""Stopping a long-running command on Ctrl-C or SIGTERM."""

import logging
import os
import signal
import time
from contextlib import suppress

from skuway.runtime.jobs.worker import Worker

log = logging.getLogger(__name__)


def treat_sigterm_as_ctrl_c() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def wait_for_stop_signal() -> None:
    treat_sigterm_as_ctrl_c()
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(3600)


def leave_stragglers(worker: Worker) -> None:
    """Exit without waiting for threads that hang on a server. Their jobs are queued again."""
    if not worker.has_stopped:
        log.warning("Some jobs or scans did not stop in time; they will run again.")
        os._exit(0)
