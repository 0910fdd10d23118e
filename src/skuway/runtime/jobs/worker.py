"""A long-lived worker: the engine, in a background thread, until it is stopped."""

import logging
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Self

from skuway.runtime.jobs.engine import Engine
from skuway.runtime.jobs.failures import describe, is_transient, outlast_outages
from skuway.runtime.jobs.scans import Scan
from skuway.runtime.storage.installation import Installation

log = logging.getLogger(__name__)

GRACE_SECONDS = 5
"""How long after `worker.stop_seconds` a worker waits for a database that does not answer."""


class Worker:
    def __init__(self, installation: Installation, only_scans: Iterable[Scan] | None = None):
        self.engine = Engine(installation, only_scans)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            outlast_outages(lambda: stack.enter_context(self.engine))
            outlast_outages(self.engine.open_queue)
            self._thread = threading.Thread(target=self._work, args=[stack.pop_all()], daemon=True)
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        installation = self.engine.installation
        self.engine.stopping.set()
        installation.new_work.set()
        self._thread.join(installation.settings.worker.stop_seconds + GRACE_SECONDS)

    @property
    def has_stopped(self) -> bool:
        return not self._thread.is_alive() and not self.engine.is_busy

    def _work(self, opened: ExitStack) -> None:
        with opened:
            while not self.engine.stopping.is_set():
                try:
                    self.engine.dispatch()
                except Exception as error:
                    log.warning(describe(error), exc_info=not is_transient(error))
                    self.engine.stopping.wait(min(self.engine.presence.beat_seconds, 2))
                self.engine.wait_for_work()
