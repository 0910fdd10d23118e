"""How soon a job starts, what an idle worker costs, and how soon a frozen one is replaced."""

import argparse
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import skuway.job_modules  # noqa: F401
from benchmarks.measure import SKUWAY, median_seconds, print_table, run
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import get_job
from skuway.runtime.jobs.tables import State
from skuway.runtime.jobs.worker import Worker
from skuway.runtime.storage.installation import Installation, Tenant

IDLE_SECONDS = 3


@job_kind("pause", float, lane="pause")
def pause(job: Job, seconds: float) -> None:
    if job.attempt == 1:
        time.sleep(seconds)


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 90
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The job did not get there.")
        time.sleep(0.02)


def start_delay(tenant: Tenant) -> float:
    job_id = pause.enqueue(tenant, 0, title="Pause")
    wait_for(lambda: get_job(tenant, job_id).state is State.FINISHED)
    job = get_job(tenant, job_id)
    return 1000 * (job.started_at - job.created_at).total_seconds()


def start_delays(tenant: Tenant, count: int) -> str:
    start_delay(tenant)
    time.sleep(1)
    delays = []
    for turn in range(count):
        # Out of step with the worker's polling.
        time.sleep(0.1 + turn % 10 / 100)
        delays.append(start_delay(tenant))
    return f"{median(delays):.0f} ms median, {max(delays):.0f} ms at most"


@contextmanager
def worker_process(folder: Path) -> Iterator[subprocess.Popen]:
    program = "import benchmarks.jobs, skuway.cli.app as cli; cli.main()"
    command = [sys.executable, "-c", program, "worker", "--config", folder / "skuway.toml"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def measure(tenant: Tenant, count: int) -> Iterator[tuple[str, str]]:
    folder = tenant.installation.folder
    run([SKUWAY, "heartbeat"], folder)
    for name, argument in {"A heartbeat with nothing to do": "heartbeat", "Help": "--help"}.items():
        yield name, f"{median_seconds([run([SKUWAY, argument], folder) for _ in range(5)]):.2f} s"

    with Worker(tenant.installation):
        yield "Enqueue to start, same process", start_delays(tenant, count)
        before = time.process_time()
        time.sleep(IDLE_SECONDS)
        yield "An idle worker", f"{(time.process_time() - before) / IDLE_SECONDS:.1%} of a core"

    with worker_process(folder) as process:
        yield "Enqueue to start, another process", start_delays(tenant, count)

        job_id = pause.enqueue(tenant, 3600, title="Pause")
        wait_for(lambda: get_job(tenant, job_id).state is State.RUNNING)
        time.sleep(0.2)
        process.send_signal(signal.SIGSTOP)
        frozen_at = time.monotonic()
        with Worker(tenant.installation):
            wait_for(lambda: get_job(tenant, job_id).state is State.FINISHED)
            yield "A frozen worker's job is done elsewhere", f"{time.monotonic() - frozen_at:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20, help="jobs for each delay")
    parser.add_argument("--database", default="sqlite:///skuway.db", help="an empty one")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "skuway.toml")
        config.write_text(f'database = "{arguments.database}"')
        with Installation.open(config) as installation:
            rows = list(measure(installation.tenant(), arguments.count))
    print_table(f"Jobs on {arguments.database.partition(':')[0]}", ["What", "Measured"], rows)


if __name__ == "__main__":
    main()
