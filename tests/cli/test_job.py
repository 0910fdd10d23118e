import json
import re

from tests.support.exchange_servers import PASSWORD, serve_ftp
from tests.support.hub import Site, logidav_file, sofa
from tests.support.installations import run_command


def test_a_held_job_is_listed_shown_and_rejected(make_site):
    site = make_site("guards.logidav.zero_prices = true")
    site.send(sofa("A"))
    site.put("[red]free.json", logidav_file(sofa("A", price=0)))

    assert "held: Take in [red]free.json" in run_command(site.installation, "heartbeat").output
    listed = run_command(site.installation, "job", "list", "--state", "held", "--json")
    [job] = json.loads(listed.stdout)
    assert "[red]free.json" in run_command(site.installation, "job", "list").output
    assert job["reason"] in run_command(site.installation, "job", "show", job["id"]).output
    assert run_command(site.installation, "job", "retry", job["id"]).exit_code == 1

    run_command(site.installation, "job", "reject", job["id"])
    report = json.loads(run_command(site.installation, "heartbeat", "--json").stdout)

    assert [one["state"] for one in report["ended"]] == ["cancelled"]
    assert site.value("price") == 100


def test_a_job_shows_its_problems_and_hands_out_its_files(site):
    site.put("sofas.json", logidav_file(sofa("A", price="free")))
    job = site.beat(may_fail=True).ended[0]

    shown = json.loads(run_command(site.installation, "job", "show", job.id, "--json").stdout)
    file = run_command(site.installation, "job", "show", job.id, "--file", "sofas.json")

    assert shown["problems"][0]["field"] == "price"
    assert file.stdout_bytes == logidav_file(sofa("A", price="free"))


def test_the_outage_of_one_tenant_is_named_and_does_not_stall_the_other(
    make_installation, tmp_path
):
    with serve_ftp(tmp_path / "ftp") as stopped:
        pass
    site = Site(make_installation(f'[tenants.outlet]\nexchange = "{stopped.url}"'))
    site.put("sofas.json", logidav_file(sofa("A")))

    result = run_command(site.installation, "heartbeat")

    assert site.product("A").state == "live"
    assert re.search("The scan intake of tenant outlet waits: .* refused", result.output)
    assert PASSWORD not in result.output
    assert "No jobs" in run_command(site.installation, "job", "list", "--tenant", "outlet").output
    assert run_command(site.installation, "job", "list", "--tenant", "typo").exit_code == 2
