"""The DBOS queues that run jobs, and take them over from dead workers.

Each tenant has a queue, partitioned by lane. A workflow is one attempt at a job as its row
stands. All of it can be derived again from those rows, so DBOS's tables need no backup, and on
SQLite they have a file and a write lock of their own.
"""

import logging
import time
from collections.abc import Callable, Collection

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID
from dbos import error as dbos_errors

from skuway.runtime.jobs.due import DueJob
from skuway.runtime.jobs.records import list_workers
from skuway.runtime.storage.engines import open_queue_engine
from skuway.runtime.storage.installation import Installation

WORKFLOW_VERSION = "2"
"""Pinned, so that an upgrade takes up what the version before it had queued."""

QUARANTINE = "quarantine"
"""A worker runs one job of this queue at a time, so a job that kills it fails no other."""
DEATHS_BEFORE_QUARANTINE = 2
RECOVERIES_IN_QUARANTINE = 2


class JobQueue:
    """DBOS is a singleton: a process can have only one of these open."""

    MOST_DEATHS = DEATHS_BEFORE_QUARANTINE + 1 + RECOVERIES_IN_QUARANTINE

    def __init__(
        self, installation: Installation, worker: str, attempt: Callable[[DueJob], None]
    ) -> None:
        self._installation = installation
        self._worker = worker
        self._attempt = attempt
        self._queues = {tenant: f"jobs/{tenant}" for tenant in installation.tenants}
        self._engine = open_queue_engine(installation.database.url)
        try:
            self._launch()
            if self._register_queues():
                # DBOS finds a new queue only at its launch, or up to a second later.
                DBOS.destroy(destroy_registry=True)
                self._launch()
        except BaseException:
            self._destroy()
            raise

    def submit(self, job: DueJob) -> bool:
        """Enqueue the job unless it is there already. Return False if DBOS has given it up."""
        earlier = DBOS.get_workflow_status(job.workflow_id)
        if earlier and earlier.status in ("ENQUEUED", "PENDING"):
            return True
        if earlier and earlier.status == "MAX_RECOVERY_ATTEMPTS_EXCEEDED":
            return False
        if earlier:
            # It ended and left the row as it was, as happens on a worker that is stopping.
            DBOS.delete_workflow(job.workflow_id)

        with SetWorkflowID(job.workflow_id), SetEnqueueOptions(queue_partition_key=job.lane):
            DBOS.enqueue_workflow(self._queues[job.tenant], self._workflow, *job)
        return True

    def forget(self, job: DueJob) -> None:
        DBOS.delete_workflow(job.workflow_id)

    def wake(self, tenant: str) -> None:
        DBOS.wake_queue(self._queues[tenant])

    def recover(self, running_here: Collection[str]) -> None:
        """Take over the workflows of dead workers, and delete those that have ended."""
        workflows = DBOS.list_workflows(
            status=["PENDING", "SUCCESS", "ERROR"], load_input=False, load_output=False
        )
        living = {self._worker, *(worker.id for worker in list_workers(self._installation))}
        overdue = (time.time() - self._installation.settings.worker.silence_seconds) * 1000
        dead, ended = set(), []
        for workflow in workflows:
            if workflow.status != "PENDING":
                ended.append(workflow.workflow_id)
            elif workflow.executor_id not in living:
                dead.add(str(workflow.executor_id))
                deaths = workflow.recovery_attempts or 0
                if workflow.queue_name != QUARANTINE and deaths >= DEATHS_BEFORE_QUARANTINE:
                    DBOS.resume_workflow(workflow.workflow_id, queue_name=QUARANTINE)
            elif (
                workflow.executor_id == self._worker
                and workflow.workflow_id not in running_here
                and (workflow.dequeued_at or 0) < overdue
            ):
                # DBOS failed to start it or to record its end, and it would block its lane.
                ended.append(workflow.workflow_id)

        if ended:
            DBOS.delete_workflows(ended)
        if dead:
            DBOS.recover_workflows(sorted(dead))
            DBOS.wake_queue(QUARANTINE)

    def close(self, deadline: float) -> None:
        """Let this worker's workflows end. One that outlasts the deadline counts as no death."""
        try:
            while (pending := self._pending_here()) and time.monotonic() < deadline:
                time.sleep(0.01)
            if pending:
                DBOS.delete_workflows(pending)
        finally:
            self._destroy()

    def _launch(self) -> None:
        # Given a handler, DBOS adds none of its own, and its lines take our format.
        logging.getLogger("dbos").handlers = [logging.NullHandler()]
        logging.getLogger("dbos").addFilter(_is_not_about_a_deleted_workflow)
        config = DBOSConfig(
            name="skuway",
            system_database_url=f"{self._engine.dialect.name}:///queue",
            system_database_engine=self._engine,
            executor_id=self._worker,
            application_version=WORKFLOW_VERSION,
            serializer=DBOSPortableJSONSerializer(),
            use_listen_notify=False,
            # Shutting down waits for one of these intervals.
            notification_listener_polling_interval_sec=0.02,
            log_level="WARNING",
        )
        DBOS(config=config)

        @DBOS.workflow(name="run_job", max_recovery_attempts=RECOVERIES_IN_QUARANTINE)
        def run_job(tenant: str, lane: str, job_id: int, progress: str) -> None:
            job = DueJob(tenant, lane, job_id, progress)
            DBOS.run_step({"name": "attempt"}, self._attempt, job)

        self._workflow = run_job
        DBOS.listen_queues([*self._queues.values(), QUARANTINE])
        DBOS.launch()

    def _register_queues(self) -> bool:
        """Return whether any is new."""
        known = {queue.name for queue in DBOS.list_queues()}
        at_once = self._installation.settings.worker.jobs_per_tenant
        for name in self._queues.values():
            DBOS.register_queue(name, partition_concurrency=1, worker_concurrency=at_once)
        if QUARANTINE not in known:
            DBOS.register_queue(QUARANTINE, worker_concurrency=1)
        return not known >= {*self._queues.values(), QUARANTINE}

    def _pending_here(self) -> list[str]:
        workflows = DBOS.list_workflows(
            status="PENDING", executor_id=self._worker, load_input=False, load_output=False
        )
        return [workflow.workflow_id for workflow in workflows]

    def _destroy(self) -> None:
        DBOS.destroy(destroy_registry=True)
        self._engine.dispose()


def _is_not_about_a_deleted_workflow(record: logging.LogRecord) -> bool:
    """A worker that has lost a job asks for its workflow's result, which nobody keeps."""
    return not (
        record.exc_info and isinstance(record.exc_info[1], dbos_errors.DBOSNonExistentWorkflowError)
    )
