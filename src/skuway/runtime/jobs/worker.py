"""A long-lived worker. Workers offer due work to one DBOS queue, which hands each piece to one.

DBOS keeps only what is on its way to a worker, and all of that can be derived again from our
rows. So its tables need no backup, and on SQLite they get a file and a write lock of their own.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Self

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetEnqueueOptions

from skuway.runtime.jobs.failures import describe, is_transient, outlast_outages
from skuway.runtime.jobs.records import list_workers
from skuway.runtime.jobs.runner import Runner, Task
from skuway.runtime.jobs.scans import Scan
from skuway.runtime.storage.engines import open_queue_engine
from skuway.runtime.storage.installation import Installation

log = logging.getLogger(__name__)

QUEUE = "skuway"
WORKFLOW_VERSION = "1"
"""Pinned, so that an upgrade takes up what the version before it had queued."""
POLL_SECONDS = 0.1
OFFER_AGAIN_SECONDS = 1.0
HESITATION_SECONDS = 0.12
"""How long a busy worker leaves a due job to the idle ones."""


class Worker:
    """Runs jobs and scans in background threads while it is open. A process has one at most."""

    def __init__(self, installation: Installation, only_scans: Iterable[Scan] | None = None):
        self.runner = Runner(installation, only_scans)
        self._installation = installation
        self._offered: dict[Task, float] = {}
        self._alone = True
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            outlast_outages(lambda: stack.enter_context(self.runner))
            outlast_outages(lambda: stack.enter_context(self._dbos()))
            dispatcher = threading.Thread(target=self._dispatch, name="dispatch", daemon=True)
            dispatcher.start()
            stack.callback(self._stop, dispatcher)
            self._opened = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @contextmanager
    def _dbos(self) -> Iterator[None]:
        engine = open_queue_engine(self._installation.database.url)
        # Given a handler, DBOS adds none of its own, and its lines take our format.
        logging.getLogger("dbos").handlers = [logging.NullHandler()]
        config = DBOSConfig(
            name="skuway",
            system_database_url=f"{engine.dialect.name}:///queue",
            system_database_engine=engine,
            executor_id=self.runner.presence.id,
            application_version=WORKFLOW_VERSION,
            serializer=DBOSPortableJSONSerializer(),
            use_listen_notify=False,
            log_level="WARNING",
        )
        try:
            DBOS(config=config)
            self._run_task = DBOS.workflow(name="run_task")(self._workflow())
            DBOS.launch()
            per_tenant = self._installation.settings.worker.jobs_per_tenant
            DBOS.register_queue(QUEUE, partition_worker_concurrency=per_tenant)
            yield
        finally:
            DBOS.destroy(destroy_registry=True)
            engine.dispose()

    def _workflow(self) -> Callable[[str, int | str, int], None]:
        def run_task(tenant: str, subject: int | str, turn: int) -> None:
            try:
                self.runner.run(Task(tenant, subject, turn))
            except Exception as error:
                log.warning(describe(error), exc_info=not is_transient(error))

        return run_task

    def _stop(self, dispatcher: threading.Thread) -> None:
        deadline = time.monotonic() + self._installation.settings.worker.stop_seconds
        self.runner.stopping.set()
        self._installation.new_work.set()
        dispatcher.join(deadline - time.monotonic())
        while self.runner.active and time.monotonic() < deadline:
            time.sleep(0.02)

    def _dispatch(self) -> None:
        next_upkeep = 0.0
        while not self.runner.stopping.is_set():
            self._installation.new_work.clear()
            try:
                if time.monotonic() >= next_upkeep:
                    self._keep_up()
                    next_upkeep = time.monotonic() + self.runner.presence.beat_seconds
                self._offer_due_work()
            except Exception as error:
                log.warning(describe(error), exc_info=not is_transient(error))
                self.runner.stopping.wait(self.runner.presence.beat_seconds)
            self._installation.new_work.wait(POLL_SECONDS)

    def _offer_due_work(self) -> None:
        if not self._alone and any(task.is_job for task in self.runner.active.copy()):
            self.runner.stopping.wait(HESITATION_SECONDS)

        recent = time.monotonic() - OFFER_AGAIN_SECONDS
        self._offered = {task: at for task, at in self._offered.items() if at > recent}
        for task in self.runner.due_tasks():
            if task not in self._offered:
                self._offer(task)
                if task.is_job and not self._alone:
                    # One at a time, or the first worker to look would take them all.
                    return

    def _offer(self, task: Task) -> None:
        # DBOS leaves a workflow pending for good if it fails to start it or to record its end.
        # So an offer keeps others of the same task away only for a while.
        period = time.time() // self._installation.settings.worker.silence_seconds
        with SetEnqueueOptions(
            queue_partition_key=task.tenant,
            deduplication_id="/".join(map(str, (*task, period))),
            duplication_policy="return-existing",
        ):
            DBOS.enqueue_workflow(QUEUE, self._run_task, *task)
        self._offered[task] = time.monotonic()
        DBOS.wake_queue(QUEUE)

    def _keep_up(self) -> None:
        """Take back what was handed to workers that are gone, and forget what is done."""
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        living = {worker.id for worker in list_workers(self._installation)}
        self._alone = len(living) < 2
        if gone := {flow.executor_id for flow in pending if flow.executor_id} - living:
            DBOS.recover_workflows(sorted(gone))

        ended = ["SUCCESS", "ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        done = DBOS.list_workflows(status=ended, load_input=False, load_output=False, limit=1000)
        if done:
            DBOS.delete_workflows([flow.workflow_id for flow in done])
