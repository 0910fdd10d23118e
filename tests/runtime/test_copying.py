from contextlib import nullcontext

import pytest

from skuway.runtime.jobs.presence import Presence
from skuway.runtime.jobs.records import list_jobs
from tests.support.hub import Site, logidav_file, sofa
from tests.support.installations import postgresql_database, run_command

GUARD = "guards.logidav.zero_prices = true\n"


def with_history_and_a_held_job(site):
    site.send(sofa("A"), sofa("B", name="Blue bench"))
    site.send(sofa("A", price=0), name="free.json")
    return site


def same_exchange_and_shop(site):
    tenant = site.tenant
    return f'{GUARD}exchange = "{tenant.settings.exchange}"\nshop.database = "{tenant.shop_url}"'


def assert_it_goes_on(copy, original):
    from skuway.hub.catalog.search.finder import Finder, Selection

    jobs = list_jobs(copy.tenant)
    assert jobs == list_jobs(original.tenant)
    assert Finder(copy.tenant, Selection(search="bench")).count() == 1

    assert run_command(copy.installation, "job", "approve", jobs[0].id).exit_code == 0
    copy.put("later.json", logidav_file(sofa("C")))
    assert copy.beat().left == []
    assert (copy.value("price"), copy.product("C").state) == (0, "live")


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
def test_a_restored_backup_finishes_the_work_that_was_open(
    make_site, each_database, into, tmp_path
):
    site = with_history_and_a_held_job(make_site(GUARD, database=each_database))
    backup = tmp_path / "backup.db"
    assert run_command(site.installation, "backup", backup).exit_code == 0
    assert backup.stat().st_mode & 0o077 == 0

    with postgresql_database() if into == "postgresql" else nullcontext() as url:
        copy = make_site(same_exchange_and_shop(site), database=url)
        assert run_command(copy.installation, "restore", backup).exit_code == 0
        assert_it_goes_on(copy, site)


def test_one_command_moves_an_installation_to_postgresql(make_site, make_installation):
    site = with_history_and_a_held_job(make_site(GUARD))

    with postgresql_database() as url:
        assert run_command(site.installation, "move-database", url).exit_code == 0
        assert_it_goes_on(Site(make_installation(same_exchange_and_shop(site), database=url)), site)
        assert "already holds data" in run_command(site.installation, "move-database", url).output


def test_a_restore_replaces_data_only_when_told_and_never_under_a_worker(site, tmp_path):
    backup = tmp_path / "backup.db"
    site.send(sofa("A"))
    run_command(site.installation, "backup", backup)
    site.send(sofa("B"))

    assert "exists" in run_command(site.installation, "backup", backup).output
    assert "already holds data" in run_command(site.installation, "restore", backup).output
    with Presence(site.installation):
        refused = run_command(site.installation, "restore", backup, "--replace")
    assert "Skuway is running" in refused.output
    assert site.product("B")

    assert run_command(site.installation, "restore", backup, "--replace").exit_code == 0
    assert site.product("A")
    assert site.product("B") is None


@pytest.mark.parametrize("share", [0, 0.01, 0.5])
def test_a_backup_that_is_cut_short_changes_nothing(site, tmp_path, share):
    backup = tmp_path / "backup.db"
    stored = site.tenant.files.put(b"kept")
    run_command(site.installation, "backup", backup)
    backup.write_bytes(backup.read_bytes()[: int(backup.stat().st_size * share)])

    result = run_command(site.installation, "restore", backup, "--replace")

    assert (result.exit_code, "not a whole backup" in result.output) == (2, True)
    assert site.tenant.files.read(stored.digest) == b"kept"
