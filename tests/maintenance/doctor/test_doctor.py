import json
import uuid
from urllib.parse import urlsplit

from tests.support.exchange_servers import PASSWORD, serve_ftp
from tests.support.installations import run_command


def doctor(installation):
    result = run_command(installation, "doctor", "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["ok"] else 1)
    assert PASSWORD not in result.output
    return {check["name"]: check for check in report["tenants"]["default"] if not check["ok"]}


def test_what_init_writes_passes_and_is_never_overwritten(installation):
    config = installation.folder / "skuway.toml"
    assert run_command(installation, "init").exit_code == 1
    config.unlink()

    assert run_command(installation, "init").exit_code == 0
    assert config.stat().st_mode & 0o077 == 0
    assert "The sandbox" in run_command(installation, "doctor").output
    assert doctor(installation) == {}


def test_a_sound_exchange_and_shop_pass_and_keep_no_trace(
    make_installation, ftp_exchange, mariadb_url, checksums
):
    before = checksums(mariadb_url)
    toml = f'exchange = "{ftp_exchange.url}"\nshop.database = "{mariadb_url}"'

    assert doctor(make_installation(toml)) == {}
    assert checksums(mariadb_url) == before
    assert [path for path in ftp_exchange.root.rglob("*") if path.is_file()] == []


def test_a_missing_right_and_a_stopped_server_are_named(make_installation, tmp_path):
    with serve_ftp(tmp_path / "ftp", permissions="elradmw") as served:
        installation = make_installation(f'exchange = "{served.url}"')
        assert "rename" in doctor(installation)["Exchange"]["remedy"]

    assert "server is up" in doctor(installation)["Exchange"]["remedy"]


def test_a_shop_user_who_may_not_delete_is_told_what_to_grant(
    make_installation, mariadb_url, mariadb_database
):
    address, user = urlsplit(mariadb_url), f"skuway_{uuid.uuid4().hex[:12]}"
    mariadb_database.run(f"CREATE USER {user} IDENTIFIED BY '{PASSWORD}'")
    try:
        mariadb_database.run(f"GRANT SELECT, INSERT, UPDATE ON {address.path[1:]}.* TO {user}")
        url = f"mysql://{user}:{PASSWORD}@{address.hostname}:{address.port or 3306}{address.path}"
        failed = doctor(make_installation(f'[shop]\ndatabase = "{url}"\nmedia = "typo"'))
    finally:
        mariadb_database.run(f"DROP USER {user}")

    assert "DELETE command denied" in failed["Shop database"]["detail"]
    assert "Grant" in failed["Shop database"]["remedy"]
    assert "There is no folder" in failed["Shop media"]["detail"]


def test_a_guard_for_a_supplier_that_does_not_exist_fails(make_installation):
    failed = doctor(make_installation("[guards.suppliers.acmee]"))

    assert '"acmee"' in failed["Guards"]["detail"]
