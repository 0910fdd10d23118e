from datetime import timedelta

import pytest
from msgspec import Struct

from skuway.exchange.tree import ExchangeUnavailable
from skuway.product.problem import Problem, Refused, Unreadable
from skuway.runtime.jobs import control
from skuway.runtime.jobs.heartbeat import run_heartbeat
from skuway.runtime.jobs.job import Hold, Wait
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import (
    UnknownJob,
    get_job,
    list_files,
    list_jobs,
    list_problems,
    list_scans,
    problem_groups,
)
from skuway.runtime.jobs.scans import Scan
from skuway.runtime.tables import now


class Note(Struct):
    text: str


def declare(handler, **options):
    return job_kind("test", Note, lane="test", **options)(handler)


def add(kind, tenant, text="a", **options):
    return kind.enqueue(tenant, Note(text), title=text, **options)


def work(tenant, *scans):
    return run_heartbeat(tenant.installation, scans)


def test_a_job_keeps_its_counts_problems_files_and_times(each_tenant):
    def handler(job, note):
        with job.write():
            job.progress(2, 3)
            job.count({"created": 2})
            job.count({"created": 1, "refused": 2})
            job.report([Problem("late", "Late.", warning=True), *[Problem("bad", "Bad.")] * 2])
        job.attach("report.csv", note.text.encode())

    job_id = add(declare(handler), each_tenant, "hello", actor="editor")
    [job] = work(each_tenant).ended

    assert (job.id, job.state, job.actor) == (job_id, "finished", "editor")
    assert (job.done, job.total, job.counts) == (2, 3, {"created": 3, "refused": 2})
    assert job.created_at <= job.started_at <= job.ended_at
    groups = problem_groups(each_tenant, job_id)
    assert [(group.code, group.count) for group in groups] == [("bad", 2), ("late", 1)]
    [file] = list_files(each_tenant, job_id)
    assert each_tenant.files.read(file.digest) == b"hello"


def test_a_job_is_rolled_back_with_the_transaction_that_asked_for_it(each_tenant):
    kind = declare(lambda job, note: None)

    with pytest.raises(ZeroDivisionError), each_tenant.database.write():
        add(kind, each_tenant) / 0

    assert list_jobs(each_tenant) == []


def test_an_outage_keeps_the_lane_in_order_and_shows_its_reason(each_tenant):
    seen, outage = [], [ExchangeUnavailable("ftp://me:secret@host is down.")]

    def handler(job, note):
        if outage:
            raise outage.pop()
        seen.append(note.text)

    kind = declare(handler)
    for text in "abc":
        add(kind, each_tenant, text)

    left = work(each_tenant).left
    assert [job.state for job in left] == ["waiting", "queued", "queued"]
    assert left[0].reason == "ftp://me:***@host is down."

    assert work(each_tenant).left == []
    assert seen == ["a", "b", "c"]


def test_a_job_goes_on_from_its_checkpoint_and_counts_nothing_twice(each_tenant):
    def handler(job, note):
        for step in range(job.checkpoint(int) or 0, 3):
            with job.write():
                job.count({"steps": 1})
                job.save_checkpoint(step + 1)
                if step == 1 and job.attempt == 1:
                    raise ConnectionError("Cut.")

    add(declare(handler), each_tenant)

    assert work(each_tenant).left[0].counts == {"steps": 1}
    assert work(each_tenant).ended[0].counts == {"steps": 3}


def test_a_job_without_a_checkpoint_starts_its_counts_and_problems_over(tenant):
    def handler(job, note):
        job.count({"steps": 1})
        job.report([Problem("bad", "Bad.")])
        if job.attempt == 1:
            raise Wait("Not yet.", seconds=0.1)

    job_id = add(declare(handler), tenant)

    assert work(tenant).ended[0].counts == {"steps": 1}
    assert len(list_problems(tenant, job_id)) == 1


def test_a_heartbeat_respects_a_wait_that_the_job_chose(tenant):
    def handler(job, note):
        raise Wait("The next step starts in an hour.", seconds=3600)

    add(declare(handler), tenant)
    work(tenant)

    assert work(tenant).left[0].attempts == 1


def test_a_job_that_steps_aside_is_passed_until_it_is_woken(each_tenant):
    def handler(job, note):
        if note.text == "paused" and job.attempt == 1:
            raise Wait("Paused.", seconds=3600, aside=True)

    kind = declare(handler)
    add(kind, each_tenant, "paused")
    add(kind, each_tenant, "later")

    assert [job.title for job in work(each_tenant).ended] == ["later"]
    control.wake_aside(each_tenant, "test")
    assert [job.title for job in work(each_tenant).ended] == ["paused"]


def test_a_scheduled_job_lets_its_lane_go_on_and_runs_once_it_is_due(each_tenant):
    kind, tomorrow = declare(lambda job, note: None), now() + timedelta(days=1)
    scheduled = add(kind, each_tenant, "tomorrow", not_before=tomorrow)
    add(kind, each_tenant, "due", not_before=now())
    add(kind, each_tenant, "later")
    control.wake_aside(each_tenant, "test")

    report = work(each_tenant)

    assert [job.title for job in report.ended] == ["due", "later"]
    assert [(job.state, job.scheduled_for) for job in report.left] == [("queued", tomorrow)]
    control.cancel(each_tenant, scheduled, "admin")
    assert work(each_tenant).left == []


def test_a_job_that_is_stopping_offers_no_action(tenant):
    job_id = add(declare(lambda job, note: None, clean_up=lambda job, note: None), tenant)

    control.cancel(tenant, job_id, "admin")

    job = get_job(tenant, job_id)
    assert (job.is_stopping, control.allowed_actions(job)) == (True, [])
    [job] = work(tenant).ended
    assert (job.is_stopping, control.allowed_actions(job)) == (False, ["retry"])


def test_a_failed_job_cleans_up_frees_its_lane_and_can_be_retried(each_tenant):
    events = []

    def handler(job, note):
        if note.text == "a" and job.attempt == 1:
            raise Unreadable(Problem("cut", "The file is cut short."))
        events.append(note.text)

    kind = declare(handler, clean_up=lambda job, note: events.append(job.ending_reason))
    first, _ = add(kind, each_tenant, "a"), add(kind, each_tenant, "b")

    assert [job.state for job in work(each_tenant).ended] == ["failed", "finished"]
    control.retry(each_tenant, first)
    assert work(each_tenant).ended[0].state == "finished"
    assert events == ["The file is cut short.", "b", "a"]


@pytest.mark.parametrize(
    ("decide", "state", "expected"),
    [(control.approve, "finished", "ran"), (control.reject, "cancelled", "cleaned")],
)
def test_a_held_job_waits_for_a_decision(each_tenant, decide, state, expected):
    events = []

    def handler(job, note):
        if not job.approved_by:
            raise Hold("Prices fall by 99%.")
        events.append("ran")

    kind = declare(handler, clean_up=lambda job, note: events.append("cleaned"))
    job_id = add(kind, each_tenant)
    assert [(job.state, job.reason) for job in work(each_tenant).left] == [
        ("held", "Prices fall by 99%.")
    ]

    decide(each_tenant, job_id, "admin")

    assert work(each_tenant).ended[0].state == state
    assert events == [expected]
    with pytest.raises(Refused, match=f"Job {job_id} is {state}"):
        decide(each_tenant, job_id, "admin")


def test_a_running_job_that_is_cancelled_commits_nothing_more(each_tenant):
    def handler(job, note):
        job.count({"steps": 1})
        control.cancel(each_tenant, job.id, "admin")
        job.count({"steps": 1})

    add(declare(handler), each_tenant)
    [job] = work(each_tenant).ended

    assert (job.state, job.reason, job.counts) == ("cancelled", "Cancelled by admin.", {"steps": 1})


def test_text_that_a_database_would_refuse_does_not_strand_a_job(each_tenant):
    def handler(job, note):
        raise Hold("caf\udce9\0.json")

    declare(handler).enqueue(each_tenant, Note("a"), title="caf\udce9\0.json")

    assert [(job.title, job.reason) for job in work(each_tenant).left] == [("caf?.json",) * 2]


def test_a_key_makes_one_job_until_that_job_has_ended(each_tenant):
    kind = declare(lambda job, note: None)

    first = add(kind, each_tenant, key="file")
    assert add(kind, each_tenant, key="file") == first
    work(each_tenant)
    assert add(kind, each_tenant, key="file") != first


def test_a_merge_never_joins_a_job_that_has_started(each_tenant):
    asked = []

    def handler(job, note):
        if not asked:
            asked.extend(add(kind, each_tenant, merge=True) for _ in range(2))

    kind = declare(handler)
    first = add(kind, each_tenant, merge=True)
    work(each_tenant)

    assert first != asked[0] == asked[1]


def test_a_heartbeat_follows_work_that_only_a_later_scan_finds(each_tenant):
    folder = ["a"]
    kind = declare(lambda job, note: folder.extend({"a": "b", "b": "c"}.get(note.text, "")))
    scan = Scan("folder", lambda tenant: folder and add(kind, tenant, folder.pop()), lambda _: 60)

    assert [job.title for job in work(each_tenant, scan).ended] == ["a", "b", "c"]
    assert work(each_tenant, scan).ended == []


def test_a_scan_shows_its_last_error_until_it_works_again(tenant):
    outage = [ExchangeUnavailable("The server is down.")]

    def look(tenant):
        if outage:
            raise outage.pop()

    scan = Scan("folder", look, lambda _: 60)

    assert work(tenant, scan).failed_scans[0].error == "The server is down."
    assert list_scans(tenant)[0].error == "The server is down."
    work(tenant, scan)
    assert list_scans(tenant)[0].error is None


def test_a_slow_scan_runs_only_when_due_and_a_switched_off_one_never(tenant):
    runs = []
    daily = Scan("daily", lambda _: runs.append("daily"), lambda _: 86400, on_every_heartbeat=False)
    off = Scan("off", lambda _: runs.append("off"), lambda _: None)

    work(tenant, daily, off)
    work(tenant, daily, off)

    assert runs == ["daily"]


def test_a_tenant_cannot_see_or_cancel_the_job_of_another(make_installation):
    installation = make_installation("[tenants.other]")
    job_id = add(declare(lambda job, note: None), installation.tenant())
    other = installation.tenant("other")

    assert list_jobs(other) == []
    with pytest.raises(UnknownJob):
        control.cancel(other, job_id, "admin")
    assert get_job(installation.tenant(), job_id).state == "queued"
