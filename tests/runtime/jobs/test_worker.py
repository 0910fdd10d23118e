import errno
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from dbos import DBOS
from sqlalchemy import Engine, event
from sqlalchemy.exc import OperationalError

from skuway.runtime.jobs import engine
from skuway.runtime.jobs.heartbeat import run_heartbeat
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.presence import Presence
from skuway.runtime.jobs.records import get_job, list_workers
from skuway.runtime.jobs.scans import Scan, wake_scan
from skuway.runtime.jobs.worker import Worker
from tests.runtime.jobs.gated_job import gated
from tests.support.installations import wait_until

QUICK = "[worker]\nsilence_seconds = 2\n"


def reaches(tenant, job_id, state):
    wait_until(lambda: get_job(tenant, job_id).state == state)
    return get_job(tenant, job_id)


@pytest.fixture
def start_process():
    """Start `skuway worker` or `heartbeat` in a process that knows the gated job."""
    processes = []

    def start(installation, command):
        program = "import tests.runtime.jobs.gated_job, skuway.cli.app as cli; cli.main()"
        config = installation.folder / "skuway.toml"
        process = subprocess.Popen(
            [sys.executable, "-c", program, command, "--config", config],
            cwd=Path(__file__).parents[3],
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()


def start_gated_job(tenant, tmp_path):
    job_id = gated.enqueue(tenant, str(tmp_path / "gate"), title="Gated")
    wait_until(lambda: get_job(tenant, job_id).counts == {"before": 1})
    return job_id


def test_a_worker_runs_a_lane_in_order_and_a_scan_when_woken(each_tenant):
    seen, looks = [], []
    kind = job_kind("test", int, lane="test")(lambda job, number: seen.append(number))

    with Worker(each_tenant.installation, [Scan("folder", looks.append, lambda _: 3600)]):
        last = [kind.enqueue(each_tenant, number, title="Count") for number in range(5)][-1]
        reaches(each_tenant, last, "finished")
        wait_until(lambda: looks)
        wake_scan(each_tenant, "folder")
        wait_until(lambda: len(looks) == 2)

    assert seen == [0, 1, 2, 3, 4]
    assert list_workers(each_tenant.installation) == []


def test_a_tenant_whose_every_thread_hangs_does_not_stall_another(make_installation):
    installation = make_installation("[worker]\njobs_per_tenant = 2\n[tenants.other]")
    stuck, other = installation.tenant(), installation.tenant("other")
    server_answers = threading.Event()
    kind = job_kind("test", bool, lane="test")(lambda job, hangs: hangs and server_answers.wait())

    with Worker(installation, []) as worker:
        hanging = [kind.enqueue(stuck, True, title="Hang", lane=lane) for lane in "abc"]
        wait_until(lambda: len(worker.engine.running_jobs) == 2)

        reaches(other, kind.enqueue(other, False, title="Work"), "finished")

        assert [get_job(stuck, job_id).ended_at for job_id in hanging] == [None] * 3
        server_answers.set()
        for job_id in hanging:
            reaches(stuck, job_id, "finished")


@contextmanager
def failing_once(is_the_statement):
    """Fail the first such statement, whichever database it is sent to."""
    failed = []

    def check(connection, cursor, statement, *_):
        if not failed and is_the_statement(statement):
            failed.append(statement)
            raise OSError(errno.ENOSPC, "No space left on device")

    event.listen(Engine, "before_cursor_execute", check)
    try:
        yield
    finally:
        event.remove(Engine, "before_cursor_execute", check)
    assert failed


def test_a_job_whose_result_could_not_be_written_runs_again(make_installation):
    tenant = make_installation(QUICK).tenant()
    kind = job_kind("test", int, lane="test")(lambda job, number: None)

    def ends_a_job(statement):
        return statement.startswith("UPDATE job") and "ended_at=" in statement

    with failing_once(ends_a_job), Worker(tenant.installation, []):
        assert reaches(tenant, kind.enqueue(tenant, 1, title="One"), "finished").attempts == 2


def test_a_workflow_whose_end_could_not_be_written_does_not_block_its_lane(make_installation):
    tenant = make_installation(QUICK).tenant()
    kind = job_kind("test", int, lane="test")(lambda job, number: None)
    last = [kind.enqueue(tenant, number, title="One") for number in range(2)][-1]

    def ends_a_workflow(statement):
        return "workflow_status SET" in statement and "completed_at=" in statement

    with failing_once(ends_a_workflow), Worker(tenant.installation, []):
        assert reaches(tenant, last, "finished").attempts == 1


def test_a_heartbeat_runs_jobs_as_workflows_in_their_lane_s_partition(each_tenant):
    workflows = []

    def handler(job, number):
        workflows.append(DBOS.get_workflow_status(DBOS.workflow_id))

    job_kind("test", int, lane="files")(handler).enqueue(each_tenant, 1, title="One")
    run_heartbeat(each_tenant.installation, [])

    assert [(one.queue_name, one.queue_partition_key) for one in workflows] == [
        ("jobs/default", "files")
    ]


def test_a_heartbeat_stays_for_a_job_that_starts_between_two_of_its_queries(tenant):
    submitted, claimed = threading.Event(), threading.Event()

    def handler(job, number):
        claimed.set()
        time.sleep(0.2)
        job.count({"written": 1})

    def start_the_job_late(connection, cursor, statement, *_):
        if "INTO" in statement and "workflow_status" in statement:
            submitted.set()
        elif statement.startswith("SELECT scan.tenant") and submitted.is_set():
            claimed.wait(5)

    job_kind("test", int, lane="test")(handler).enqueue(tenant, 1, title="One")
    event.listen(Engine, "before_cursor_execute", start_the_job_late)
    try:
        report = run_heartbeat(tenant.installation, [])
    finally:
        event.remove(Engine, "before_cursor_execute", start_the_job_late)

    assert [job.state for job in report.ended] == ["finished"]


def test_an_idle_heartbeat_does_not_load_dbos(installation):
    program = (
        "import sys, skuway.cli.app as cli\ntry: cli.main()\nfinally: print('dbos' in sys.modules)"
    )
    command = [sys.executable, "-c", program, "heartbeat"]

    output = subprocess.check_output(command, cwd=installation.folder, text=True)

    assert output.split("\n")[:2] == ["Nothing to do.", "False"]


def test_a_heartbeat_beside_a_worker_of_its_process_waits_for_the_jobs(tenant):
    kind = job_kind("test", int, lane="test")(lambda job, number: None)

    with Worker(tenant.installation, []):
        job_id = kind.enqueue(tenant, 1, title="One")
        run_heartbeat(tenant.installation, [])

        assert get_job(tenant, job_id).state == "finished"


def test_a_worker_waits_out_outages_during_its_start(tenant, monkeypatch, caplog):
    def fail_once(owner, name):
        working = getattr(owner, name)

        def cut(*_):
            monkeypatch.setattr(owner, name, working)
            raise OperationalError("SELECT", None, ConnectionError("The server is starting."))

        monkeypatch.setattr(owner, name, cut)

    fail_once(Presence, "beat")
    fail_once(engine, "schedule_scans")
    fail_once(DBOS, "launch")
    kind = job_kind("test", int, lane="test")(lambda job, number: None)

    with Worker(tenant.installation, []):
        reaches(tenant, kind.enqueue(tenant, 1, title="One"), "finished")

    assert caplog.text.count("Waiting to start") == 3


def test_a_heartbeat_takes_up_at_once_what_a_killed_one_left(
    make_installation, start_process, tmp_path
):
    tenant = make_installation("[worker]\nsilence_seconds = 3600").tenant()
    gated.enqueue(tenant, str(tmp_path / "gate"), title="Gated")
    process = start_process(tenant.installation, "heartbeat")
    wait_until(lambda: get_job(tenant, 1).counts)
    process.kill()
    process.wait()

    (tmp_path / "gate").touch()
    [job] = run_heartbeat(tenant.installation, []).ended

    assert (job.state, job.counts) == ("finished", {"before": 1, "after": 1})


def test_a_frozen_worker_loses_its_job_and_writes_nothing_when_it_wakes(
    make_installation, postgresql_url, start_process, tmp_path
):
    tenant = make_installation(QUICK, database=postgresql_url).tenant()
    process = start_process(tenant.installation, "worker")
    job_id = start_gated_job(tenant, tmp_path)
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    (tmp_path / "gate").touch()

    with Worker(tenant.installation, []):
        reaches(tenant, job_id, "finished")
    process.send_signal(signal.SIGCONT)

    # The woken worker has come back once it has run a job of its own.
    reaches(tenant, gated.enqueue(tenant, str(tmp_path / "gate"), title="Next"), "finished")
    assert get_job(tenant, job_id).counts == {"before": 1, "after": 1}


def test_sigterm_puts_a_running_job_back_in_line(make_installation, start_process, tmp_path):
    tenant = make_installation("[worker]\nstop_seconds = 0.2").tenant()
    process = start_process(tenant.installation, "worker")
    job_id = start_gated_job(tenant, tmp_path)

    process.terminate()

    assert process.wait() == 0
    assert get_job(tenant, job_id).state == "queued"
    assert list_workers(tenant.installation) == []


def test_a_scan_fires_once_however_many_processes_find_it_due(each_tenant):
    looks = []

    def look(tenant):
        looks.append(tenant)
        time.sleep(0.05)

    hourly = [Scan("hourly", look, lambda _: 3600, on_every_heartbeat=False)]
    threads = [
        threading.Thread(target=run_heartbeat, args=(each_tenant.installation, hourly))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert len(looks) == 1
