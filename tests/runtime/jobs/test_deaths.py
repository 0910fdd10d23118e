import multiprocessing

from skuway.runtime.jobs.heartbeat import run_heartbeat
from skuway.runtime.jobs.records import get_job, list_jobs
from skuway.runtime.storage.installation import Installation
from tests.runtime.jobs.deadly_job import deadly, harmless


def beat_until_one_survives(installation):
    def beat():
        run_heartbeat(Installation.open(installation.folder / "skuway.toml"), [])

    installation.close()
    for deaths in range(12):
        process = multiprocessing.get_context("fork").Process(target=beat)
        process.start()
        process.join()
        if process.exitcode == 0:
            return deaths
    raise AssertionError("Every heartbeat died.")


def test_a_job_that_kills_its_worker_fails_notifies_and_frees_its_lane(make_installation, hook):
    installation = make_installation(f'[notify]\nwebhook_url = "{hook.url}"\nwebhook_secret = "k"')
    tenant = installation.tenant()
    killer = deadly.enqueue(tenant, False, title="Too large")
    behind = harmless.enqueue(tenant, 0, title="Behind it", lane="deadly")
    beside = harmless.enqueue(tenant, 0.5, title="Beside it")

    assert beat_until_one_survives(installation) < 8

    assert [job.id for job in list_jobs(tenant, states=["failed"])] == [killer]
    assert get_job(tenant, killer).reason.startswith("Its worker died 5 times")
    assert {get_job(tenant, one).state for one in (behind, beside)} == {"finished"}
    assert [b"job_failed" in body for _, body in hook.posts] == [True]


def test_a_job_that_gets_on_between_deaths_is_never_given_up(installation, tenant):
    job_id = deadly.enqueue(tenant, True, title="Long")

    assert beat_until_one_survives(installation) == 6
    assert get_job(tenant, job_id).state == "finished"
